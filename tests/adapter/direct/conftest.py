import pytest


@pytest.fixture
async def api(api, runtime):
    """With the test's runtime as the default profile, `it`."""
    await runtime.attach(api)
    return api
