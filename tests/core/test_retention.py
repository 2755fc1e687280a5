import time

from clawplane.core.clock import now_ms
from clawplane.core.retention import Retention
from clawplane.core.tasks import background
from tests.waiting import until


async def test_a_clock_that_jumps_ahead_makes_nothing_old(monkeypatch):
    cutoffs, true_time = [], time.time_ns

    async def step(cutoff):
        cutoffs.append(cutoff)
        monkeypatch.setattr(time, "time_ns", lambda: true_time() + 10**18)

    yesterday = now_ms() - 86_400_000
    async with background(Retention(days=1, unit=1e-6).apply(step)):
        await until(lambda: len(cutoffs) > 2)

    assert yesterday - 1 <= min(cutoffs) <= max(cutoffs) < yesterday + 3_600_000
