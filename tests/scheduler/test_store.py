"""What both stores must do."""

import asyncio
from contextlib import aclosing

import pytest

from clawplane.core.clock import now_ms
from clawplane.core.errors import Misconfigured, ServiceUnavailable
from clawplane.scheduler import redis_store
from clawplane.scheduler.replica import Replica
from clawplane.scheduler.store import END, Commit

BIG = 1_800_000_000_000_001  # as versions and numbers are


async def test_a_commit_is_whole_and_seen_by_every_connection(open_store):
    store, other = await open_store(), await open_store()
    records = {f"k{n}": bytes([n % 256, 0, 255]) for n in range(6000)}
    listed = [("ü list", BIG + n, key) for n, key in enumerate(records)]

    assert await store.commit(Commit(0, BIG, b"\xff", records, listed))
    assert await store.commit(Commit(BIG, BIG + 1, b"2", {"k1": None, "k2": b"x"}, [], listed[-1:]))

    assert await other.get(["k2", "none", "k1", "k0", "k2"]) == [
        b"x",
        None,
        None,
        records["k0"],
        b"x",
    ]
    assert await other.page("ü list", END, 2) == [(BIG + 5998, "k5998"), (BIG + 5997, "k5997")]
    assert await other.page("ü list", BIG + 1, 9) == [(BIG, "k0")]
    assert (await other.get([]), await other.page("none", END, 9)) == ([], [])
    assert await other.entries(0) == (BIG + 1, [b"\xff", b"2"])
    assert await other.entries(BIG) == (BIG + 1, [b"2"])


async def test_a_stale_commit_changes_nothing(open_store):
    store, stale = await open_store(), await open_store()
    await store.commit(Commit(0, 5, b"first", {"k": b"new"}))

    assert not await stale.commit(Commit(0, 9, b"late", {"k": b"old"}, [("list", 1, "k")]))
    assert not await stale.commit(Commit(0, 0))

    assert await stale.commit(Commit(5, 5))
    assert (await store.get(["k"]), await store.page("list", END, 9)) == ([b"new"], [])
    assert await store.entries(0) == (5, [b"first"])


async def test_the_feed_is_trimmed(open_store):
    store = await open_store()
    for version in (1, 2, 3):
        await store.commit(Commit(version - 1, version, b"%d" % version, trim=version - 2))

    assert await store.entries(0) == (3, [b"2", b"3"])


async def test_on_redis_the_loser_has_the_next_turn_and_hears_of_commits(redis):
    async with redis_store.opened(redis.url) as busy, redis_store.opened(redis.url) as slow:
        async with aclosing(slow.versions()) as versions:
            assert await anext(versions) == 0
            heard = asyncio.ensure_future(anext(versions))
            await busy.commit(Commit(0, 1, b"1"))
            assert await heard == 1
        await slow.commit(Commit(0, 2, b"2"))
        await slow._redis.persist("{clawplane}:turn")  # however slow this machine is

        assert not await busy.commit(Commit(1, 3, b"3"))
        assert await slow.commit(Commit(1, 2, b"2"))
        assert await busy.commit(Commit(2, 3, b"3"))


async def test_a_redis_that_is_unfit_is_named(redis):
    async with redis_store.opened(redis.url) as store:
        await store.require_durable()
        await store._redis.config_set("appendfsync", "everysec")
        with pytest.raises(Misconfigured, match="can lose jobs"):
            await store.require_durable()
        await store._redis.set("{clawplane}:format", 2)
        with pytest.raises(ServiceUnavailable, match="newer Clawplane"):
            await store.version()
    with pytest.raises(Misconfigured, match=r"no Redis URL\.$"):
        async with redis_store.opened("secret@host"):
            pass


async def test_a_running_replica_leaves_redis_alone_once_a_newer_one_has_written(redis):
    async with redis_store.opened(redis.url) as store:
        old, new = Replica(store, now_ms), Replica(store, now_ms)
        await old.catch_up()
        await new.transact([lambda _: None], [b"audit"])
        await store._redis.set("{clawplane}:format", 2)

        with pytest.raises(ServiceUnavailable, match="newer Clawplane"):
            await old.transact([lambda _: None], [b"audit"])

        assert await store._redis.get("{clawplane}:format") == b"2"
