"""People's edits, and laying them over a benchmark."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from benchwright.benchmark.origin import CellOrigin
from benchwright.benchmark.table import CaseTable
from benchwright.benchmark.values import differ
from benchwright.errors import Problem
from benchwright.text import digest


class RowState(NamedTuple):
    """A row of a workbook: the sheet that it is on, if any, and the hashes of its cells."""

    sheet: str | None
    cells: dict[str, str]


class Taken(BaseModel):
    """How a row stood in one copy of an exported workbook, when that was last taken in."""

    export: str
    file: str
    sheet: str | None
    cells: dict[str, str]
    """The hashes of those that differ from the export."""


class Edit(BaseModel):
    """One line of the edits file. A new case is an `add`, and a `set` for each of its cells."""

    model_config = ConfigDict(extra="forbid")

    action: Literal["set", "add", "delete", "taken"]
    case: str
    key: str | None = None
    value: Any = None
    over: str | None = None
    """A hash of the source file's value when it was edited, to notice when that changes underneath."""
    row: Taken | None = None
    """Of a `taken` line, which changes no case."""
    by: str
    at: str

    @property
    def origin(self) -> CellOrigin:
        return {"kind": "edit", "by": self.by, "at": self.at}


class Overlay:
    """Each edit is applied as soon as its case and key exist, which for generated ones is after their step."""

    def __init__(self, edits: Sequence[Edit], file: Path, table: CaseTable) -> None:
        self._file, self._table = file, table
        edits = [edit for edit in edits if not edit.row]
        self._waiting = [edit for edit in edits if edit.action != "add"]
        self.touched = {edit.case for edit in edits}
        self.overruled: list[str] = []
        """Cells whose source changed after they were edited."""
        self._clashes = [edit.case for edit in edits if edit.action == "add" and edit.case in table.positions]
        for edit in edits:
            if edit.action == "add" and edit.case not in table.positions:
                table.append(edit.case, {}, edit.origin)
        self.apply()

    def apply(self) -> None:
        table, waiting, deleted = self._table, [], {}
        for edit in self._waiting:
            if edit.case not in table.positions or (edit.action == "set" and edit.key not in table.keys):
                waiting.append(edit)
            elif edit.key is None:
                deleted[edit.case] = f"deleted by {edit.by} on {edit.at[:10]}"
            else:
                under = table.columns[edit.key][table.positions[edit.case]]
                if edit.over not in (None, digest(under, 8)) and differ(under, edit.value):
                    self.overruled.append(f"{edit.case} {edit.key}")
                table.set(edit.case, edit.key, edit.value, edit.origin)
        self._waiting = waiting
        table.leave_out(deleted)

    def problems(self) -> list[Problem]:
        """To be asked when every step has run."""
        if not self._waiting and not self._clashes:
            return []
        known = {*self._table.ids, *(case.case_id for case in self._table.left_out)}
        faults = {case: f'adds the case "{case}", which a source file has too' for case in self._clashes}
        for edit in self._waiting:
            if edit.case not in known:
                faults[edit.case] = f'{edit.by} edited the case "{edit.case}", which is gone'
            elif edit.key is not None and edit.key not in self._table.keys:
                faults[edit.case] = f'{edit.by} edited the key "{edit.key}" of "{edit.case}", and that key is gone'
        return [
            Problem(f"{fault}. Use `edit --drop {case}`, or `edit --move {case} NEW_ID`.", file=str(self._file))
            for case, fault in faults.items()
        ]
