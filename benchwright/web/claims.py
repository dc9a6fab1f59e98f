"""Which result each reviewer has in front of them, so that two who review at once get different ones."""

import time
from collections.abc import Sequence
from itertools import chain

from benchwright.review.queue import Place

HELD_SECONDS = 300


class Claims:
    """A claim is a courtesy, and keeps nobody from labelling anything."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, str], tuple[Place, float]] = {}

    def hold(self, run_id: str, reviewer: str, place: Place) -> None:
        self._held[run_id, reviewer] = place, time.monotonic() + HELD_SECONDS

    def of_others(self, run_id: str, reviewer: str) -> dict[Place, str]:
        return {
            place: name
            for (run, name), (place, until) in list(self._held.items())
            if run == run_id and name not in ("", reviewer) and until > time.monotonic()
        }

    def choose(self, run_id: str, reviewer: str, queue: Sequence[Place], start: int = 0) -> Place | None:
        """The first from `start` on, going round, that nobody else has. If they have them all, one of theirs."""
        taken = self.of_others(run_id, reviewer)
        free = (place for place in chain(queue[start:], queue[:start]) if place not in taken)
        return next(free, queue[start % len(queue)] if queue else None)
