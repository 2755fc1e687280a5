import pytest


@pytest.fixture
async def agent(api, gateway):
    await api.attach(gateway, local=api.shares_disk)
    gateway.ran_command()
    return await api.new_agent()
