"""Many small jobs as a few batches that overlap."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable

Job = Callable[[], Awaitable[None]]

SMALLEST_BATCH, LARGEST_BATCH, USUAL_BATCHES = 250, 2000, 8
"""A Prefect task costs as much as a hundred jobs do, so batches are few."""


class Batches:
    def __init__(self, slots: int) -> None:
        # Twice the slots, so that none idles while a job waits elsewhere; no more, so that memory stays flat.
        self._under_way = asyncio.Semaphore(max(16, 2 * slots))
        self._dispatched = asyncio.Event()

    async def ranges(self, rows: int, jobs_per_row: int = 1, first: int = 0) -> AsyncIterator[range]:
        """Yields the next rows as soon as the last have all begun, so that a slow reply holds up only its own slot."""
        jobs = min(LARGEST_BATCH, max(SMALLEST_BATCH, -(-rows * jobs_per_row // USUAL_BATCHES)))
        size = max(1, jobs // jobs_per_row)
        for start in range(first, first + rows, size):
            self._dispatched.clear()
            yield range(start, min(start + size, first + rows))
            await self._dispatched.wait()

    async def run(self, jobs: Iterable[Job]) -> None:
        async def do(job: Job) -> None:
            await job()

        async with asyncio.TaskGroup() as group:
            for job in jobs:
                await self._under_way.acquire()
                group.create_task(do(job)).add_done_callback(lambda _: self._under_way.release())
            self._dispatched.set()
