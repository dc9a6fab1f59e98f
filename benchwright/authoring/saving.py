"""Edits that were made on a copy of the benchmark, which others may have changed since."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from benchwright.authoring.opening import build_with, changing
from benchwright.benchmark.editing import Change, Editor
from benchwright.benchmark.records import write_records
from benchwright.session import Session
from benchwright.text import digest


class CellEdit(BaseModel):
    case: str
    key: str
    text: str
    seen: str
    """What `seen` gave for the value that it replaces."""


class Deletion(BaseModel):
    case: str
    seen: str


class Unsaved(BaseModel):
    cells: list[CellEdit] = []
    added: list[dict[str, str]] = []
    deleted: list[Deletion] = []
    restored: list[str] = []


class Conflict(BaseModel):
    case: str
    key: str | None
    """None for a deletion."""
    mine: str | None
    theirs: Any
    seen: str | None
    """To save over theirs after all. None if the case is gone."""


class Saved(BaseModel):
    changes: list[Change]
    conflicts: list[Conflict]
    """If there are any, nothing was saved."""


def seen(value: Any) -> str:
    """Of a cell, or of a row, in which a key that has come since and is blank is no change."""
    return digest({key: cell for key, cell in value.items() if cell is not None} if type(value) is dict else value)


def save(config: Path, unsaved: Unsaved, user: str, *, trial: bool = False) -> Saved:
    """All or nothing. A `trial` only finds what would change."""

    def work(session: Session) -> Saved:
        editor = session.builder.editor(user)
        if conflicts := _conflicts(editor, unsaved):
            return Saved(changes=[], conflicts=conflicts)
        for case_id in unsaved.restored:
            editor.restore(case_id)
        for cell in unsaved.cells:
            editor.set(cell.case, cell.key, cell.text)
        for deletion in unsaved.deleted:
            if editor.row(deletion.case) is not None:
                editor.delete(deletion.case)
        for cells in unsaved.added:
            editor.add(*editor.split_id(cells))
        if editor.changes and not trial:
            write_records(session.builder.recipe.edits_file, editor.edits)
        return Saved(changes=editor.changes, conflicts=[])

    with changing(config):
        return build_with(config, work)


def _conflicts(editor: Editor, unsaved: Unsaved) -> list[Conflict]:
    found = []
    for cell in unsaved.cells:
        row = editor.row(cell.case)
        if row is None or cell.key not in editor.keys:
            found.append(Conflict(case=cell.case, key=cell.key, mine=cell.text, theirs=None, seen=None))
        elif (now := seen(theirs := row.get(cell.key))) not in (
            cell.seen,
            seen(editor.value(cell.key, cell.text, theirs)),
        ):
            found.append(Conflict(case=cell.case, key=cell.key, mine=cell.text, theirs=theirs, seen=now))
    for deletion in unsaved.deleted:
        if (row := editor.row(deletion.case)) is not None and seen(row) != deletion.seen:
            found.append(Conflict(case=deletion.case, key=None, mine=None, theirs=row, seen=seen(row)))
    return found
