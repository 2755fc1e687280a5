import asyncio
import contextlib
import gc
import weakref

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


async def test_a_cancellation_is_not_lost_to_a_failure_at_the_same_moment():
    begun = asyncio.Event()

    async def fail_when_stopped():
        try:
            begun.set()
            await asyncio.Event().wait()
        finally:
            raise KeyError

    async def carry_on_after_failures():
        with contextlib.suppress(KeyError):
            async with background(fail_when_stopped()):
                await asyncio.Event().wait()

    task = asyncio.create_task(carry_on_after_failures())
    await begun.wait()
    task.cancel()

    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.mark.parametrize("fails", [False, True])
async def test_what_a_block_held_is_freed_without_the_collector(fails):
    async def work():
        if fails:
            raise KeyError

    async def use(held):
        async with background(asyncio.Event().wait()), background(work()):
            await asyncio.sleep(0)
            await asyncio.sleep(0)

    gc.disable()
    try:
        watched = weakref.ref(held := asyncio.Event())
        with contextlib.suppress(KeyError):
            await use(held)
        del held
        await asyncio.sleep(0)

        assert watched() is None
    finally:
        gc.enable()
