from types import SimpleNamespace

import pytest

from clawplane.core import backoff
from clawplane.core.errors import ServiceUnavailable


async def test_a_stream_is_opened_again_ever_more_slowly_until_one_has_lasted(monkeypatch):
    lengths, pauses, time = [0] * 10 + [5], [], SimpleNamespace(now=0)

    async def follow():
        if not lengths:
            raise ValueError("a fault of ours")
        time.now += lengths.pop(0)
        if len(lengths) % 2:
            raise ServiceUnavailable("It has gone.")

    async def sleep(seconds):
        pauses.append(seconds)

    loop = SimpleNamespace(time=lambda: time.now)
    fake = SimpleNamespace(sleep=sleep, get_running_loop=lambda: loop)
    monkeypatch.setattr(backoff, "asyncio", fake)

    with pytest.raises(ValueError, match="ours"):
        await backoff.stay_connected(follow)

    first, *_, longest, after_a_good_one = pauses
    assert len(pauses) == 11
    assert max(first, after_a_good_one) <= 0.05
    assert 0.7 <= longest <= 1
