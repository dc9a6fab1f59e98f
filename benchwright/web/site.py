"""What the pages of one project share."""

import os
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchwright.analysis.outcome import baseline_of
from benchwright.analysis.slices import Slice, find_slices
from benchwright.analysis.summary import brought_up_to_date, with_summary
from benchwright.authoring.standing import Standing, stamp, stand
from benchwright.config.finding import config_inside, find_configs
from benchwright.config.load import load_config
from benchwright.config.pipeline import Config
from benchwright.errors import UserError
from benchwright.store.builds import VersionEntry
from benchwright.store.run import Run
from benchwright.store.stored_run import StoredRun
from benchwright.web.claims import Claims
from benchwright.web.kept import Kept
from benchwright.web.kept_store import KEPT_RUNS, LARGE, KeptStore
from benchwright.web.views import Weighed, weigh
from benchwright.workspace import Workspace

T = TypeVar("T")


class Site:
    def __init__(self, workspace: Workspace, prefect_ui: str | None) -> None:
        self.workspace, self.prefect_ui = workspace, prefect_ui
        self.store = KeptStore(workspace)
        self.claims = Claims()
        self.labelling = threading.Lock()
        self._standings: Kept[Standing] = Kept(3)
        self._weighed: Kept[Weighed] = Kept(KEPT_RUNS // 2)
        self._summaries: Kept[Run] = Kept(KEPT_RUNS)
        self._slices: Kept[dict[str, list[Slice]]] = Kept(KEPT_RUNS)

    def open(self, run_id: str) -> StoredRun:
        """By id only: `Store.open` would also take a text for a file's path."""
        return self.store.open(self.store.find(run_id))

    def baseline(self, run: Run, baseline_id: str = "") -> StoredRun | None:
        """By default, the one that it was compared with."""
        return baseline_of(run, self.store) if baseline_id in ("", run.baseline) else self.open(baseline_id)

    def weighed(self, baseline: StoredRun, candidate: StoredRun) -> Weighed:
        return self._kept(self._weighed, partial(weigh, baseline, candidate, self.store), baseline.run, candidate.run)

    def summary(self, stored: StoredRun) -> Run:
        """The stored one serves, unless labels have come since."""
        run = stored.run
        if run.finished_at:
            return brought_up_to_date([run], self.store)[0]
        return self._kept(self._summaries, partial(with_summary, stored), run)

    def slices(self, stored: StoredRun) -> dict[str, list[Slice]]:
        return self._kept(self._slices, partial(find_slices, stored), stored.run)

    def _kept(self, kept: Kept[T], make: Callable[[], T], *runs: Run) -> T:
        if all(run.cases < LARGE for run in runs):
            return make()
        return kept.get(tuple(run.id for run in runs), [self.store.stamp(run) for run in runs], make)

    def config(self, name: str) -> Path:
        return self.workspace.project / config_inside(self.workspace.project, name)

    def standing(self, name: str) -> Standing:
        config = self.config(name)
        return self._standings.get(config, stamp(config), partial(stand, config))

    def pipelines(self) -> list[tuple[str, Config | str, VersionEntry | None]]:
        """Each config's path, the config or what is wrong with it, and its last version."""
        found: list[tuple[str, Config | str, VersionEntry | None]] = []
        for path in find_configs(self.workspace.project):
            try:
                if (loaded := load_config(path)).problems:
                    raise loaded.locator.error(loaded.problems)
                built = self.store.builds.versions(loaded.config.name, 1)
                found.append((self.relative(path), loaded.config, built[0] if built else None))
            except UserError as error:
                found.append((self.relative(path), self.explain(error), None))
        return found

    def relative(self, path: Path) -> str:
        return os.path.relpath(path, self.workspace.project)

    def explain(self, problem: UserError | str) -> str:
        """As a command that was given at the project's root says it."""
        return str(problem).replace(f"{self.workspace.project}{os.sep}", "")
