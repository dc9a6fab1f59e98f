"""Turning what a person asks for into lines of the edits file."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.edits import Edit
from benchwright.benchmark.identity import case_ids
from benchwright.benchmark.table import CaseTable
from benchwright.benchmark.values import LIST_KEYS, to_value
from benchwright.errors import UserError, nearest, suggest
from benchwright.tables.cells import Cell, unless_blank
from benchwright.text import digest, nfc


class Change(BaseModel):
    action: Literal["set", "add", "delete", "drop", "move"]
    case_id: str
    key: str | None = None
    before: Any = None
    after: Any = None


class Editor:
    """Collects changes. `edits` is what the file should hold if they are all accepted."""

    def __init__(self, edits: list[Edit], mapped: CaseTable, built: CaseTable, user: str) -> None:
        self.changes: list[Change] = []
        self.keys = built.keys
        self._mapped, self._built = mapped, built
        self._edits = {(edit.action, edit.case, edit.key): edit for edit in edits}
        # A case that validation left out can be edited too: that is how it is mended.
        self._rows = {case.case_id: case.values for case in built.left_out}
        self._signature = {"by": user, "at": datetime.now(UTC).isoformat(timespec="seconds")}

    @property
    def edits(self) -> list[Edit]:
        return list(self._edits.values())

    def row(self, case_id: str) -> dict[str, Any] | None:
        if ("delete", case_id, None) in self._edits:
            return None
        if case_id not in self._rows and case_id in self._built.positions:
            self._rows[case_id] = self._built.row(self._built.positions[case_id])
        return self._rows.get(case_id)

    def value(self, key: str, cell: Cell, like: Any = None) -> Any:
        """The cell as ingest would read it. Where it replaces a nested value, JSON stays nested."""
        if key not in self.keys:
            raise UserError(f'no key is named "{key}". {suggest(key, self.keys, "keys")}')
        if isinstance(cell, str) and (cell := unless_blank(cell)) and isinstance(like, list | dict):
            with suppress(ValueError):
                cell = parsed if isinstance(parsed := json.loads(cell), list | dict) else cell
        try:
            return to_value(cell, is_list=key in LIST_KEYS, refuse_errors=self.keys[key] != "metadata")
        except ValueError as error:
            raise UserError(f"{key}: {error}") from None

    def set(self, case_id: str, key: str, cell: Cell) -> None:
        row = self._existing(case_id := nfc(case_id))
        value = self.value(key := nfc(key), cell, row.get(key))
        if value != row.get(key):
            self.changes.append(Change(action="set", case_id=case_id, key=key, before=row.get(key), after=value))
            self._set(case_id, key, value)

    def add(self, cells: Mapping[str, Cell], case_id: str | None = None) -> None:
        """Adding what is there already changes nothing, so that a sheet can be taken in twice."""
        values = {nfc(key): value for key, cell in cells.items() if (value := self.value(nfc(key), cell)) is not None}
        if not values:
            raise UserError("a new case needs at least one value.")
        columns = {key: [values.get(key)] for key in self.keys}
        new_id = nfc(case_id).strip() if case_id else case_ids([None], self.keys, columns)[0]
        if (present := self.row(new_id)) is not None and values.items() <= present.items():
            return
        if present is not None or ("delete", new_id, None) in self._edits:
            state = "is there already" if present is not None else "was deleted"
            raise UserError(f'the case "{new_id}" {state}. Edit that one, or give the new one its own {CASE_ID}.')
        self.changes.append(Change(action="add", case_id=new_id, after=values))
        self._put(action="add", case=new_id)
        self._rows[new_id] = {}
        for key, value in values.items():
            self._set(new_id, key, value)

    def delete(self, case_id: str) -> None:
        row = self._existing(case_id := nfc(case_id))
        inputs = {key: value for key, value in row.items() if self.keys[key] == "input"}
        self.changes.append(Change(action="delete", case_id=case_id, before=inputs))
        if ("add", case_id, None) in self._edits:
            self._take(case_id)
            del self._rows[case_id]
        else:
            self._put(action="delete", case=case_id)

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
        self._rows[case_id][key] = value
        self._put(action="set", case=case_id, key=key, value=value, over=over)

    def _put(self, **fields: Any) -> None:
        edit = Edit(**fields, **self._signature)
        self._edits[edit.action, edit.case, edit.key] = edit

    def _take(self, case_id: str) -> list[Edit]:
        if not (taken := [self._edits.pop(name) for name in list(self._edits) if name[1] == case_id]):
            raise UserError(f'the case "{case_id}" has no edits.')
        return taken
