import contextlib

import pytest

from clawplane.scheduler import redis_store, sqlite_store
from tests.real.redis import RealRedis


@pytest.fixture(params=["sqlite", "redis"])
async def redis_url(request, tmp_path):
    """Runs a test on each store. It is empty for SQLite."""
    if request.param == "sqlite":
        yield ""
    else:
        async with RealRedis(tmp_path / "redis") as server:
            yield server.url


@pytest.fixture
async def open_store(redis_url, tmp_path):
    """Each call is another connection to the same store."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda: stack.enter_async_context(
            redis_store.opened(redis_url) if redis_url else sqlite_store.opened(tmp_path)
        )


@pytest.fixture
def on_each_store(redis_url, monkeypatch):
    """It must come before `api` among a test's fixtures."""
    monkeypatch.setenv("CLAWPLANE_REDIS_URL", redis_url)
