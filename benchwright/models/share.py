"""The part of a model's or an app's limits that this process may use, while other runs use the rest."""

import asyncio
import time
from contextlib import suppress


class Share:
    """All of it, until someone who knows of other runs says otherwise."""

    def __init__(self, key: str, title: str, slots: int) -> None:
        self.key = key
        """The same in every process that calls the same thing."""
        self.title = title
        self.slots = self.allowed = slots
        self.in_flight = 0
        self.last_wanted = time.monotonic()
        self._changed = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return self.in_flight >= self.allowed

    def allow(self, slots: int) -> None:
        """Requests that are in flight beyond that go on to their end."""
        self.allowed = slots
        self._changed.set()

    def enter(self) -> None:
        self.in_flight += 1

    def leave(self) -> None:
        self.in_flight -= 1
        self._changed.set()

    async def changed(self, seconds: float) -> None:
        """Or that long has passed."""
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._changed.wait()
