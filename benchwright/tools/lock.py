"""The lock file: what models made for a benchmark, and what people approved."""

import time
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from benchwright.benchmark.records import read_records, write_records
from benchwright.locks import locked_folder

Kind = Literal["approval", "cells", "draft", "plan", "refresh", "row"]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    step: str
    kind: Kind
    case: str = ""
    values: dict[str, Any] = {}
    fingerprint: str = ""
    """Of the step and the cells that it read, but not of the model's endpoint."""
    round: int = 0
    """When the step had last been refreshed, in Unix milliseconds."""
    draft: int | None = None
    model: str | None = None


Lines = dict[tuple[str, Kind, str], list[Entry]]
"""One entry for each step, kind and case, or more after a merge that kept both sides."""


class Lock:
    """It saves only its own changes, over whatever another command or git has written meanwhile."""

    def __init__(self, path: Path | None, lines: Lines) -> None:
        """Without a path it is a scratch copy, which is never saved."""
        self.path, self._lines = path, lines
        self.made: Counter[str] = Counter()
        """By step, how many cases this command has made or filled."""
        self.readings = 0
        self._changes: Lines = {}
        self._file_state: tuple[int, ...] | None = None
        self._steps_at_first: set[str] = set()

    @classmethod
    def read(cls, path: Path) -> Self:
        lock = cls(path, {})
        lock.catch_up()
        lock._steps_at_first = {step for step, _, _ in lock._lines}
        return lock

    def catch_up(self) -> None:
        if self.path and (state := _state(self.path)) != self._file_state:
            lines: Lines = {}
            for entry in read_records(self.path, Entry):
                if entry not in (entries := lines.setdefault((entry.step, entry.kind, entry.case), [])):
                    entries.append(entry)
            self._lines, self._file_state = lines | self._changes, state
            self.readings += 1

    def scratch(self) -> Self:
        return type(self)(None, dict(self._lines))

    def take_changes(self, scratch: "Lock") -> None:
        self._lines |= scratch._changes
        self._changes |= scratch._changes

    def get(self, step: str, kind: Kind, case: str = "", fingerprint: str | None = None) -> Entry | None:
        """Of several, the one from the latest refresh that has this fingerprint. Only that one is then kept."""
        entries = self._lines.get((step, kind, case), [])
        if len(entries) < 2:
            return entries[0] if entries else None
        best = max(entries, key=lambda entry: (entry.round, entry.fingerprint == fingerprint))
        if best.fingerprint == fingerprint:
            self.put(best)
        return best

    def of(self, step: str) -> Iterator[Entry]:
        return (entry for name, entries in self._lines.items() if name[0] == step for entry in entries)

    def put(self, entry: Entry) -> None:
        if self._lines.get(name := (entry.step, entry.kind, entry.case)) != [entry]:
            self._lines[name] = self._changes[name] = [entry]

    def round(self, step: str) -> int:
        return entry.round if (entry := self.get(step, "refresh", "", "")) else 0

    def refresh(self, step: str) -> None:
        """The old cells stay until new ones are there, so a refresh that fails or is interrupted loses nothing.

        A count would come round again once git has undone a refresh, and the cache would repeat its replies.
        """
        self.put(Entry(step=step, kind="refresh", round=max(self.round(step) + 1, time.time_ns() // 10**6)))

    def keep_only(self, steps: Collection[str]) -> None:
        """A step whose lines came while this command ran belongs to a newer config, and stays."""
        removed = self._steps_at_first.difference(steps)
        for name in [name for name, entries in self._lines.items() if name[0] in removed and entries]:
            self._lines[name] = self._changes[name] = []

    def save(self) -> None:
        if self.path and self._changes:
            with locked_folder(self.path.parent):
                self.catch_up()
                write_records(self.path, (entry for name in sorted(self._lines) for entry in self._lines[name]))
                self._changes, self._file_state = {}, _state(self.path)


def _state(path: Path) -> tuple[int, ...] | None:
    if not path.exists():
        return None
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size
