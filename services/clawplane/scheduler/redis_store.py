"""The store in Redis, for any number of schedulers: a hash, sorted sets and a stream."""

import asyncio
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError, ResponseError

from clawplane.core.errors import Misconfigured, ServiceUnavailable
from clawplane.scheduler.store import FORMAT, Commit, as_commits

_PREFIX = "{clawplane}:"
_FORMAT, _VERSION, _TURN, _RECORDS, _FEED = (
    _PREFIX + name for name in ("format", "version", "turn", "records", "feed")
)
_TIMEOUT_SECONDS = 5
# Lua passes only so many arguments to one command.
_ARGUMENTS = 2000

# A replica that loses has the next turn, briefly, so that a busy one cannot keep it out.
_COMMIT = """
local me, base, turn = ARGV[1], ARGV[2], redis.call('GET', KEYS[2])
if turn and turn ~= me then return -1 end
if (redis.call('GET', KEYS[1]) or '0') ~= base then
    redis.call('SET', KEYS[2], me, 'PX', 100)
    return 0
end
local at = 3
while at <= #ARGV do
    local last = at + tonumber(ARGV[at])
    redis.call(unpack(ARGV, at + 1, last))
    at = last + 1
end
if turn then redis.call('DEL', KEYS[2]) end
return 1
"""
# As a script it sees one moment, and holds Redis up while it runs.
_DUMP = """
local all = {redis.call('HGETALL', KEYS[1]), redis.call('XRANGE', KEYS[2], '-', '+')}
for _, name in ipairs(redis.call('KEYS', ARGV[1] .. '*')) do
    if redis.call('TYPE', name).ok == 'zset' then
        all[#all + 1] = {name, redis.call('ZRANGE', name, 0, -1, 'WITHSCORES')}
    end
end
return all
"""


@asynccontextmanager
async def opened(url: str) -> AsyncIterator["RedisStore"]:
    try:
        client = Redis.from_url(
            url,
            protocol=2,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),  # the caller knows what is safe to repeat
            max_connections=10_000,
        )
    except ValueError:  # its message may quote the password
        raise Misconfigured(
            "CLAWPLANE_REDIS_URL is no Redis URL.",
            remedy="Write it as redis://:PASSWORD@HOST:6379/0.",
        ) from None
    async with client:
        yield RedisStore(client)


class RedisStore:
    def __init__(self, client: Redis) -> None:
        self._redis: Any = client
        self._script = client.register_script(_COMMIT)
        self._name = uuid.uuid4().hex

    async def version(self) -> int:
        with _reaching():
            written, version = await self._redis.mget(_FORMAT, _VERSION)
        return _checked_version(written, version)

    async def require_durable(self) -> None:
        """A Redis that will not say is taken to be."""
        with _reaching(), suppress(ResponseError):
            config = await self._redis.config_get("append*")
            if (config.get("appendonly"), config.get("appendfsync")) != ("yes", "always"):
                raise Misconfigured(
                    "Redis does not write each change to disk, so a crash of it can lose jobs.",
                    remedy="Run it with `--appendonly yes --appendfsync always`.",
                )

    async def commit(self, commit: Commit) -> bool:
        arguments: list[Any] = [self._name, commit.base]
        for command in _commands(commit) if commit.version != commit.base else ():
            arguments += (len(command), *command)
        with _reaching():
            outcome = await self._script([_VERSION, _TURN], arguments)
        if outcome < 0:
            await asyncio.sleep(0.002)
        return bool(outcome > 0)

    async def get(self, keys: Sequence[str]) -> list[bytes | None]:
        with _reaching():
            return list(await self._redis.hmget(_RECORDS, keys)) if keys else []

    async def page(self, name: str, before: int, limit: int) -> list[tuple[int, str]]:
        with _reaching():
            found = await self._redis.zrevrangebyscore(
                _PREFIX + name, f"({before}", "-inf", 0, limit, withscores=True
            )
        return [(int(number), key.decode()) for key, number in found]

    async def entries(self, after: int) -> tuple[int, list[bytes]]:
        with _reaching():
            both = self._redis.pipeline().mget(_FORMAT, _VERSION).xrange(_FEED, after + 1)
            (written, version), found = await both.execute()
        return _checked_version(written, version), [fields[b"entry"] for _, fields in found]

    async def dump(self) -> list[Commit]:
        with _reaching():
            records, feed, *lists = await self._redis.eval(_DUMP, 2, _RECORDS, _FEED, _PREFIX)
        whole = Commit(0, 0, records={key.decode(): value for key, value in _pairs(records)})
        for name, members in lists:
            short = name.decode().removeprefix(_PREFIX)
            whole.listed += ((short, int(float(n)), key.decode()) for key, n in _pairs(members))
        return as_commits(whole, [(int(id_.partition(b"-")[0]), entry) for id_, (_, entry) in feed])

    async def versions(self) -> AsyncIterator[int]:
        while True:
            with suppress(ServiceUnavailable), _reaching():
                yield (version := await self.version())
                while True:
                    for _, found in await self._redis.xread({_FEED: f"{version}-0"}, block=2000):
                        yield (version := int(found[-1][0].partition(b"-")[0]))
            await asyncio.sleep(0.2)


def _checked_version(written: bytes | None, version: bytes | None) -> int:
    if written and int(written) > FORMAT:
        raise ServiceUnavailable(
            f"Redis holds the jobs of a newer Clawplane (format {int(written)}).",
            remedy="Upgrade Clawplane. Nothing has been changed.",
        )
    return int(version or 0)


def _pairs(flat: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    return zip(flat[::2], flat[1::2], strict=True)


def _commands(commit: Commit) -> Iterator[Sequence[object]]:
    grouped: defaultdict[tuple[str, str], list[object]] = defaultdict(list)
    for key, record in commit.records.items():
        grouped["HSET" if record else "HDEL", _RECORDS] += (key, record) if record else (key,)
    for name, _, key in commit.unlisted:
        grouped["ZREM", _PREFIX + name].append(key)
    for name, number, key in commit.listed:
        grouped["ZADD", _PREFIX + name] += (number, key)
    yield "XADD", _FEED, f"{commit.version}-0", "entry", commit.entry
    for start, values in grouped.items():
        for first in range(0, len(values), _ARGUMENTS):
            yield *start, *values[first : first + _ARGUMENTS]
    yield "XTRIM", _FEED, "MINID", commit.trim + 1
    yield "MSET", _VERSION, commit.version, _FORMAT, FORMAT


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError) as error:
        raise ServiceUnavailable(
            f"Redis failed: {str(error).rstrip('.')}.", remedy="Check it, and CLAWPLANE_REDIS_URL."
        ) from None
