"""Ownership of background work."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")


@asynccontextmanager
async def background(*work: Coroutine[Any, Any, None]) -> AsyncIterator[asyncio.TaskGroup]:
    """Runs the work for as long as the block does. If either fails, so does the other."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(coroutine) for coroutine in work]
            try:
                yield group
            finally:
                for task in tasks:
                    task.cancel()
    except BaseExceptionGroup as failures:
        # The first failure is the cause, and lets callers use a plain `except`.
        first, *others = failures.exceptions
        for other in others:
            first.add_note(f"While stopping: {other!r}")
        raise first from first.__cause__


async def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """Finishes the work even if the caller is cancelled, and only then lets the caller go."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)  # nobody is left to tell the outcome
        raise
