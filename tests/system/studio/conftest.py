import pytest


@pytest.fixture
async def agent(api, gateway):
    await api.attach(gateway, local=api.in_one_process)
    gateway.ran_command()
    return await api.new_agent()
