"""Turning what a person asks for into lines of the edits file."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.edits import Edit, RowState, Taken
from benchwright.benchmark.identity import case_ids
from benchwright.benchmark.naming import KeyNames
from benchwright.benchmark.table import CaseTable
from benchwright.benchmark.values import LIST_KEYS, differ, to_value
from benchwright.errors import UserError, nearest
from benchwright.tables.cells import Cell, unless_blank
from benchwright.text import digest, nfc


class Change(BaseModel):
    action: Literal["set", "add", "delete", "restore", "drop", "move"]
    case_id: str
    key: str | None = None
    before: Any = None
    after: Any = None


class Editor:
    """Collects changes. `edits` is what the file should hold if they are all accepted."""

    def __init__(self, edits: list[Edit], mapped: CaseTable, built: CaseTable, user: str) -> None:
        self.changes: list[Change] = []
        self.keys = built.keys
        self.names = KeyNames(built.keys, mapped.headers)
        self._mapped, self._built = mapped, built
        self._edits = {(edit.action, edit.case, edit.key): edit for edit in edits if not edit.row}
        self._taken = {(edit.row.export, edit.row.file, edit.case): edit for edit in edits if edit.row}
        self._reasons = {case.case_id: case.why for case in built.left_out}
        # A case that validation left out can be edited too: that is how it is mended.
        self._rows: dict[str, dict[str, Any] | None] = {case.case_id: case.values for case in built.left_out}
        self._signature: dict[str, Any] = {"by": user, "at": datetime.now(UTC).isoformat(timespec="seconds")}

    @property
    def edits(self) -> list[Edit]:
        return [*self._edits.values(), *self._taken.values()]

    def taken_from(self, export: str) -> dict[str, dict[str, RowState]]:
        """The rows that each copy of this export had changed, by its path."""
        copies: dict[str, dict[str, RowState]] = {}
        for edit in self._taken.values():
            if edit.row and edit.row.export == export:
                copies.setdefault(edit.row.file, {})[edit.case] = RowState(edit.row.sheet, edit.row.cells)
        return copies

    def note_taken(self, case_id: str, row: Taken) -> None:
        name = row.export, row.file, case_id
        if name not in self._taken or self._taken[name].row != row:
            self._taken[name] = Edit(action="taken", case=case_id, row=row, **self._signature)

    def is_edited(self, case_id: str, key: str) -> bool:
        return ("set", case_id, key) in self._edits

    def why_left_out(self, case_id: str) -> str | None:
        return self._reasons.get(case_id)

    def row(self, case_id: str) -> dict[str, Any] | None:
        if ("delete", case_id, None) in self._edits:
            return None
        if case_id not in self._rows and case_id in self._built.positions:
            self._rows[case_id] = self._built.row(self._built.positions[case_id])
        return self._rows.get(case_id)

    def value(self, key: str, cell: Cell, like: Any = None) -> Any:
        """The cell as ingest would read it. Where it replaces a nested value, JSON stays nested."""
        if isinstance(cell, str) and (cell := unless_blank(cell)) and isinstance(like, list | dict):
            with suppress(ValueError):
                cell = parsed if isinstance(parsed := json.loads(cell), list | dict) else cell
        try:
            return to_value(cell, is_list=key in LIST_KEYS, refuse_errors=self.keys[key] != "metadata", key=key)
        except ValueError as error:
            raise UserError(f"{key}: {error}") from None

    def set(self, case_id: str, key: str, cell: Cell) -> bool:
        """Whether that is a change."""
        row = self._existing(case_id := nfc(case_id))
        value = self.value(key := self.names.key(key), cell, row.get(key))
        if changes := differ(value, row.get(key)):
            self.changes.append(Change(action="set", case_id=case_id, key=key, before=row.get(key), after=value))
            self._set(case_id, key, value)
        return changes

    def split_id(self, cells: Mapping[str, str]) -> tuple[dict[str, str], str | None]:
        """A new case's cells, and the id that is given among them."""
        rest = dict(cells)
        names = [name for name in rest if (self.names.find(name) or name) in (CASE_ID, "id") and name not in self.keys]
        return rest, rest.pop(names[0]) if names else None

    def add(self, cells: Mapping[str, Cell], case_id: str | None = None) -> str:
        """Gives the case's id. Adding what is there already changes nothing."""
        by_key = {self.names.key(name): cell for name, cell in cells.items()}
        if len(by_key) < len(cells):
            raise UserError(f"two of these name the same key: {', '.join(cells)}. Give each key once.")
        values = {key: value for key, cell in by_key.items() if (value := self.value(key, cell)) is not None}
        if not values:
            raise UserError("a new case needs at least one value.")
        columns = {key: [values.get(key)] for key in self.keys}
        new_id = nfc(case_id).strip() if case_id else case_ids([None], self.keys, columns)[0]
        present = self.row(new_id)
        if present is not None and not any(differ(value, present.get(key)) for key, value in values.items()):
            return new_id
        if present is not None or ("delete", new_id, None) in self._edits:
            state = "is there already" if present is not None else "was deleted"
            raise UserError(f'the case "{new_id}" {state}. Edit that one, or give the new one its own {CASE_ID}.')
        self.changes.append(Change(action="add", case_id=new_id, after=values))
        self._put(action="add", case=new_id)
        self._rows[new_id] = {}
        for key, value in values.items():
            self._set(new_id, key, value)
        return new_id

    def delete(self, case_id: str) -> None:
        inputs = self._inputs(self._existing(case_id := nfc(case_id)))
        self.changes.append(Change(action="delete", case_id=case_id, before=inputs))
        if ("add", case_id, None) in self._edits:
            self._take(case_id)
            self._rows[case_id] = None
        else:
            self._put(action="delete", case=case_id)

    def restore(self, case_id: str) -> bool:
        """Undoes the case's deletion, if there is one, and keeps its other edits."""
        if deleted := self._edits.pop(("delete", case_id, None), None) is not None:
            self.changes.append(Change(action="restore", case_id=case_id, after=self._inputs(self._existing(case_id))))
        return deleted

    def drop(self, case_id: str) -> None:
        """Forgets a case's edits. Where only some are of keys that are gone, only those."""
        edits = self._take(case_id := nfc(case_id))
        if of_gone_keys := [edit for edit in edits if edit.key and edit.key not in self.keys]:
            self._edits |= {(edit.action, edit.case, edit.key): edit for edit in edits if edit not in of_gone_keys}
        dropped = {edit.key or edit.action: edit.value for edit in of_gone_keys or edits}
        self.changes.append(Change(action="drop", case_id=case_id, before=dropped))

    def move(self, old_id: str, new_id: str) -> None:
        edits = self._take(old_id := nfc(old_id))
        if not any(edit.action == "add" for edit in edits):
            self._existing(nfc(new_id))
        elif self.row(nfc(new_id)) is not None:
            raise UserError(f'the case "{new_id}" is there already. An added case moves to an id of its own.')
        for edit in edits:
            moved = edit.model_copy(update={"case": nfc(new_id), "over": None})
            if self._edits.setdefault((moved.action, moved.case, moved.key), moved) is not moved:
                raise UserError(f'"{new_id}" has an edit of its own for {edit.key}. Drop one of the two first.')
        self.changes.append(Change(action="move", case_id=old_id, after=new_id))

    def _inputs(self, row: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in row.items() if self.keys[key] == "input"}

    def _existing(self, case_id: str) -> dict[str, Any]:
        if ("delete", case_id, None) in self._edits:
            raise UserError(f'the case "{case_id}" was deleted. `edit --drop {case_id}` brings it back.')
        if (row := self.row(case_id)) is None:
            raise UserError(f'there is no case "{case_id}". {nearest(case_id, self._built.ids)}')
        return row

    def _set(self, case_id: str, key: str, value: Any) -> None:
        over = None
        if key in self._mapped.keys and case_id in self._mapped.positions:
            over = digest(self._mapped.columns[key][self._mapped.positions[case_id]], 8)
        self._existing(case_id)[key] = value
        self._put(action="set", case=case_id, key=key, value=value, over=over)

    def _put(self, **fields: Any) -> None:
        edit = Edit(**fields, **self._signature)
        self._edits[edit.action, edit.case, edit.key] = edit

    def _take(self, case_id: str) -> list[Edit]:
        if not (taken := [self._edits.pop(name) for name in list(self._edits) if name[1] == case_id]):
            raise UserError(f'the case "{case_id}" has no edits.')
        return taken
