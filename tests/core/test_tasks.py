import asyncio

import pytest

from clawplane.core.tasks import background, to_the_end


async def test_a_failure_in_the_background_ends_the_block():
    async def fail():
        raise KeyError

    with pytest.raises(KeyError):
        async with background(fail(), asyncio.Event().wait()):
            await asyncio.Event().wait()


async def test_work_finishes_after_its_caller_is_cancelled():
    begun, go_on, steps = asyncio.Event(), asyncio.Event(), []

    async def work():
        begun.set()
        await go_on.wait()
        steps.append("finished")

    caller = asyncio.create_task(to_the_end(work()))
    await begun.wait()
    caller.cancel()
    go_on.set()

    with pytest.raises(asyncio.CancelledError):
        await caller
    assert steps == ["finished"]
