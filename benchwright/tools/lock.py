"""The lock file: what models made for a benchmark, and what people approved."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from benchwright.benchmark.records import read_records, write_records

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
    """How often the step had been refreshed."""
    draft: int | None = None
    model: str | None = None


class Lock:
    def __init__(self, path: Path | None, entries: dict[tuple[str, Kind, str], Entry]) -> None:
        """Without a path it is a scratch copy, which is never saved."""
        self.path, self._entries = path, entries
        self.made: Counter[str] = Counter()
        """By step, how many cases this command has made or filled."""
        self._changed = False

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path, {(entry.step, entry.kind, entry.case): entry for entry in read_records(path, Entry)})

    def scratch(self) -> Self:
        return type(self)(None, dict(self._entries))

    def get(self, step: str, kind: Kind, case: str = "") -> Entry | None:
        return self._entries.get((step, kind, case))

    def of(self, step: str) -> Iterator[Entry]:
        return (entry for entry in self._entries.values() if entry.step == step)

    def put(self, entry: Entry) -> None:
        self._entries[entry.step, entry.kind, entry.case] = entry
        self._changed = True

    def round(self, step: str) -> int:
        return entry.round if (entry := self.get(step, "refresh")) else 0

    def refresh(self, step: str) -> None:
        """The old cells stay until new ones are there, so a refresh that fails or is interrupted loses nothing."""
        self.put(Entry(step=step, kind="refresh", round=self.round(step) + 1))

    def keep_only(self, steps: Collection[str]) -> None:
        kept = {name: entry for name, entry in self._entries.items() if entry.step in steps}
        self._changed |= len(kept) < len(self._entries)
        self._entries = kept

    def save(self) -> None:
        if self.path and self._changed:
            write_records(self.path, (self._entries[name] for name in sorted(self._entries)))
            self._changed = False
