"""A store for a process that lives long, and is asked about the same runs again and again."""

import time
from copy import copy
from pathlib import Path

from benchwright.store.run import Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.web.kept import Kept
from benchwright.workspace import Workspace

LARGE = 2000
"""Fewer cases are read as quickly as a page is drawn. Such runs are not kept, or they would push out the large ones."""
KEPT_RUNS = 8
UNFINISHED_SECONDS = 5
"""For how long what was read of a run without an end is shown, for every 10,000 cases."""


class KeptStore(Store):
    """It reads a large run's scores once. Each caller gets a copy of its own, with the labels as they stand."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._read: Kept[StoredRun] = Kept(KEPT_RUNS)
        self._labelled: Kept[StoredRun] = Kept(KEPT_RUNS)

    def open(self, run: Run | str) -> StoredRun:
        if isinstance(run, str) and not Path(run).is_file():
            run = self.find(run)
        if isinstance(run, Run) and run.cases < LARGE:
            return super().open(run)
        name, stamp = (run, Path(run).stat().st_mtime_ns) if isinstance(run, str) else (run.id, self._state(run))
        read = self._read.get(name, stamp, lambda: self._read_whole(run))

        def labelled() -> StoredRun:
            (fresh := _copy(read)).learn(self.labels.of(read.run))
            return fresh

        own = _copy(self._labelled.get(name, (stamp, self.labels.tally(read.run)), labelled))
        own.run = own.run if isinstance(run, str) else run
        return own

    def stamp(self, run: Run) -> object:
        """It changes with the run's results, its labels, and what it was compared with."""
        return self._state(run), self.labels.tally(run), run.baseline, run.pairwise

    def _state(self, run: Run) -> object:
        return run.finished_at or time.monotonic() // (UNFINISHED_SECONDS * (1 + run.cases // 10_000))

    def _read_whole(self, run: Run | str) -> StoredRun:
        stored = super().open(run)
        stored.read_ahead()
        return stored


def _copy(stored: StoredRun) -> StoredRun:
    """Labels replace a run's arrays and never write into them, so those can be shared."""
    own = copy(stored)
    own.scores = copy(stored.scores)
    return own
