import contextlib

import pytest

from clawplane.scheduler import redis_store, sqlite_store


@pytest.fixture
async def open_store(redis_url, tmp_path):
    """Each call is another connection to the same store."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda: stack.enter_async_context(
            redis_store.opened(redis_url) if redis_url else sqlite_store.opened(tmp_path)
        )
