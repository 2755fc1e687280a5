"""Ownership of background work."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")


class _Finished(Exception):
    """How a task group is told to cancel what is left."""


@asynccontextmanager
async def background(*work: Coroutine[Any, Any, object]) -> AsyncIterator[asyncio.TaskGroup]:
    """Runs the work for as long as the block does. If either fails, so does the other."""
    owner = asyncio.current_task()
    assert owner is not None
    cancellations = owner.cancelling()
    try:
        async with asyncio.TaskGroup() as group:
            for coroutine in work:
                group.create_task(coroutine)
            yield group
            raise _Finished
    except BaseExceptionGroup as raised:
        # A group that fails while it is being cancelled reports only the failure. A caller that
        # handled that and went on could then never be stopped.
        if owner.cancelling() > cancellations:
            raise asyncio.CancelledError from raised
        failures = _first_failure(raised)
    if failures:
        del group
        raise failures.pop()


def _first_failure(raised: BaseExceptionGroup[BaseException]) -> list[BaseException]:
    """The first is the cause, and lets callers use a plain `except`.

    No frame may be left holding an exception that holds it, as only a full collection frees those.
    """
    failures = [error for error in raised.exceptions if not isinstance(error, _Finished)]
    for other in failures[1:]:
        failures[0].add_note(f"While stopping: {other!r}")
    for spent in (raised, *(error for error in raised.exceptions if error not in failures)):
        spent.__traceback__ = None
    return failures[:1]


class Pulse:
    """Tells any number of waiters that something has changed."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def next(self) -> asyncio.Event:
        """Take it before looking at what may change, and wait for it after."""
        return self._event

    def fire(self) -> None:
        self._event.set()
        self._event = asyncio.Event()


async def wait_at_most(event: asyncio.Event, seconds: float) -> None:
    """Not `asyncio.wait_for`, which on Python 3.11 can swallow a cancellation."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


async def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """Finishes the work even if the caller is cancelled, and only then lets the caller go."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)  # nobody is left to tell the outcome
        raise


def innermost(error: BaseException) -> BaseException:
    """What went wrong in a library that has task groups of its own."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
