import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any


async def in_batches(
    batches: AsyncIterator[range], task: Callable[..., Coroutine[Any, Any, None]], *names: str
) -> None:
    """Tasks are awaited on this loop and not submitted to threads, so that they share the gateway's limits."""
    async with asyncio.TaskGroup() as group:
        async for rows in batches:
            group.create_task(task(*names, rows.start + 1, rows.stop))
