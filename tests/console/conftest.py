from functools import partial

import pytest

from tests.browser import Tabs, chromium


@pytest.fixture(scope="session")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest.fixture
async def tabs(browser):
    """A test fails on a script's error, a breach of the CSP, or a request to another address."""
    async with Tabs(browser) as tabs:
        yield tabs
    assert tabs.faults == []


@pytest.fixture
def visit(api, tabs):
    return partial(tabs.open, api)
