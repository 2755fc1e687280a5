import pytest

from tests.fakes.refusal import Refusal


@pytest.fixture
async def local(api, fake):
    """The fake gateway, as the default profile and with its folder."""
    await api.attach(fake, local=True)
    return fake


@pytest.fixture
def refuse():
    def refuse(**options):
        raise Refusal("The gateway says no.", **options)

    return refuse
