"""Progress bars, on a terminal only."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from benchwright.session import Session


@contextmanager
def showing_progress(session: Session) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console, RenderableType
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

    bars: dict[str, TaskID] = {}

    class Bars(Progress):
        def get_renderables(self) -> Iterable[RenderableType]:
            """Reads the runners' counts when it draws, so that a case costs nothing here."""
            for run_id, runner in list(session.runners.items()):
                if run_id not in bars:
                    bars[run_id] = TaskID(len(bars))  # Adding a task draws, and so comes back here.
                    self.add_task(
                        runner.run.target + (" (baseline)" if runner.run.stands_in else ""), total=runner.total
                    )
                self.update(bars[run_id], completed=runner.done)
            return super().get_renderables()

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Bars(*columns, console=Console(stderr=True, soft_wrap=True), transient=True, refresh_per_second=5):
        yield
