"""The person at the terminal, while a flow runs."""

import asyncio
import sys
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from benchwright.cli.common import say
from benchwright.onlooker import Onlooker, Progressing
from benchwright.provenance import current_user
from benchwright.report import building
from benchwright.report.screen import Screen
from benchwright.store.builds import Draft

if TYPE_CHECKING:
    from rich.progress import Progress


class Terminal(Onlooker):
    def __init__(self, password_hint: str) -> None:
        self._password_hint = password_hint
        self._followed: list[Progressing] = []
        self.began = False

    def flow_began(self, url: str | None) -> None:
        self.began = True
        if url:
            say(f"Prefect UI: {url}{self._password_hint}")

    def say(self, message: str) -> None:
        self.close()
        say(message)

    def follow(self, work: Progressing) -> None:
        if sys.stderr.isatty():
            self._followed.append(work)
            self._bars.add_task(work.label, total=work.total)
            self._bars.start()

    def close(self) -> None:
        if bars := vars(self).pop("_bars", None):
            bars.stop()
            self._followed = []

    async def approver(self, step: str, draft: Draft) -> str | None:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return None
        self.close()
        Screen(stderr=True).table(building.sample(draft), ruled=True)
        print(f"Is draft {draft.number} of {step} good for all cases? [y/N] ", end="", file=sys.stderr, flush=True)
        # On the loop, so that Ctrl-C ends the wait.
        loop, typed = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(sys.stdin, typed.set)
        try:
            await typed.wait()
        finally:
            loop.remove_reader(sys.stdin)
        return current_user() if sys.stdin.readline().strip().lower() in ("y", "yes") else None

    @cached_property
    def _bars(self) -> "Progress":
        from rich.console import Console, RenderableType
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

        followed = self._followed

        class Bars(Progress):
            def get_renderables(self) -> Iterable[RenderableType]:
                """Reads the counts when it draws, so that a case costs nothing here."""
                for task, work in zip(self.task_ids, followed, strict=False):
                    self.update(task, completed=work.done)
                return super().get_renderables()

        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
        )
        return Bars(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5)
