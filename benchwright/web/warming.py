"""Reading large runs as they end, so that whoever opens one first does not wait for it."""

import atexit
import threading
from contextlib import suppress
from itertools import islice

from benchwright.environment import poll_seconds
from benchwright.store.run import Run
from benchwright.web.drawing import compile_templates
from benchwright.web.kept_store import LARGE
from benchwright.web.site import Site

NEWEST = 3


def keep_warm(site: Site) -> None:
    ending, done = threading.Event(), dict[str, object]()

    def watch() -> None:
        compile_templates()
        while not ending.wait(poll_seconds()):
            with suppress(Exception):  # The page itself reports a store that cannot be read.
                for run in [run for run in islice(site.store.runs(), NEWEST) if run.finished_at][::-1]:
                    state = run.finished_at, run.baseline, run.pairwise
                    if run.cases >= LARGE and done.get(run.id) != state and not ending.is_set():
                        done[run.id] = state
                        _read(site, run)

    def end() -> None:
        ending.set()
        watcher.join(5)

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    atexit.register(end)


def _read(site: Site, run: Run) -> None:
    site.slices(stored := site.store.open(run))
    if baseline := site.baseline(run):
        site.weighed(baseline, stored)
    site.standing(run.config_file).search(run.id)  # The first search is the slow one.
