"""`edit --from`: what changed in a workbook since it was exported, or since it was last taken in.

Copies of one export differ only in their paths. So the edits file notes, by export and path, how each changed row stood
when it was taken in: a cell put back in that file is a change, and the same cell untouched in another copy is none.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchwright.benchmark.editing import Editor
from benchwright.benchmark.edits import RowState, Taken
from benchwright.benchmark.matching import hash_as_read, identify
from benchwright.benchmark.returned import Returned, SheetRow, read_returned
from benchwright.benchmark.sheet import BLANK, CASES, hashed
from benchwright.errors import Problem, UserError, collecting
from benchwright.tables.cells import Cell
from benchwright.text import clip, nfc

_ABSENT = RowState(None, {})
Differences = dict[tuple[str, str], str | None]
"""From the export: by case and key a cell's hash, and under the key "" the sheet that a row is on."""


@dataclass
class SheetReading:
    foreign: list[str]
    """Warnings of the sheets and columns that are not recorded."""
    notes: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """What was changed both in the sheet and, since its export, in the benchmark."""
    doubtful: list[str] = field(default_factory=list)
    """What the file undoes, when it may be another copy saved over the one that was taken in."""


def take_changes(path: Path, pipeline: str, editor: Editor, folder: Path) -> SheetReading:
    """`folder` is that of the edits file."""
    book = read_returned(path, pipeline, editor.names)
    file = nfc(Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix())
    copies = editor.taken_from(book.export)
    earlier = {} if book.never_saved else copies.pop(file, {})
    # A file that is new here may be one of the others under a new name, and must not repeat what that one did.
    intake = _Intake(book, editor, earlier, {} if earlier else copies)
    intake.take_rows()
    for case_id, state in intake.states.items():
        editor.note_taken(case_id, Taken(export=book.export, file=file, sheet=state.sheet, cells=state.cells))

    reading, now = intake.reading, _differences(intake.states, book)
    before = _differences(earlier, book)
    if not before.items() & now.items() and (now or len({case_id for case_id, _ in before}) > 1):
        reading.doubtful = _lacking(before, now)
    for other, states in ({} if earlier else copies).items():
        if (theirs := _differences(states, book)).items() & now.items() and (lacking := _lacking(theirs, now)):
            reading.notes.append(
                f"{path.name} has some of the changes taken in from {other}, and not those to "
                f"{clip(', '.join(lacking), 200)}. They stay. To undo them, use --set, --delete or --drop."
            )
    return reading


def _differences(states: Mapping[str, RowState], book: Returned) -> Differences:
    found: Differences = {}
    for case_id, (sheet, cells) in states.items():
        if sheet != book.exported.get(case_id, _ABSENT).sheet:
            found[case_id, ""] = sheet
        if sheet or case_id in book.exported:
            found |= {(case_id, key): cell for key, cell in cells.items()}
    return found


def _lacking(before: Differences, now: Differences) -> list[str]:
    gone = dict.fromkeys(place for place in before if place not in now)
    return [f"{case_id} {key}".strip() for case_id, key in gone if not key or (case_id, "") not in gone]


class _Intake:
    def __init__(
        self, book: Returned, editor: Editor, earlier: dict[str, RowState], copies: dict[str, dict[str, RowState]]
    ) -> None:
        self.reading = SheetReading(book.foreign)
        self.states = dict(earlier)
        """Of the rows that differ from the export, or once did, with only the cells that differ."""
        self._book, self._editor, self._copies = book, editor, copies
        self._known = book.exported | {
            case_id: RowState(sheet, book.exported.get(case_id, _ABSENT).cells | cells)
            for case_id, (sheet, cells) in earlier.items()
        }

    def take_rows(self) -> None:
        known, exported = self._known, self._book.exported
        rows = [row for row in self._book.rows if not self._is_cleared(row)]
        elsewhere = {case_id: state for states in self._copies.values() for case_id, state in states.items()}
        added = [case_id for case_id, state in self.states.items() if state.sheet and case_id not in exported]
        identify(rows, elsewhere | known, added, self._editor)

        problems: list[Problem] = []
        seen: dict[str, str] = {}
        for row in rows:
            found: list[Problem] = []
            with collecting(found):
                if row.case_id and seen.setdefault(row.case_id, row.place) != row.place:
                    also = f'the id "{row.case_id}" is also on {seen[row.case_id]}'
                    raise UserError(f"{also}. Remove one of the rows, or clear its id for a new case.")
                if row.case_id in known or row.case_id in elsewhere:
                    self._take(row.case_id, row.sheet, row.cells)
                else:
                    seen.setdefault(self._add(row), row.place)
            problems += [Problem(f"{row.place}: {problem.message}") for problem in found]
        if problems:
            raise UserError(*problems[:20])
        for case_id in known:
            if case_id not in seen:
                self._take(case_id, None, {})

    def _is_cleared(self, row: SheetRow) -> bool:
        """Only its id is left, which is another way to remove it."""
        if any(row.cells.values()):
            return False
        if row.case_id not in self._known:
            return True
        filled = {key for key, cell in self._known[row.case_id].cells.items() if cell != BLANK}
        return bool(filled) and filled.intersection(self._editor.keys) <= row.cells.keys()

    def _add(self, row: SheetRow) -> str:
        if row.sheet != CASES:
            raise UserError(f'a new row here would be no case. Move it to the sheet "{CASES}", or remove it.')
        case_id = self._editor.add(row.cells, row.case_id or None)
        if case_id not in self._known and case_id not in self.states:
            hashes = {key: hash_as_read(self._editor, case_id, key, cell) for key, cell in row.cells.items()}
            self._note(case_id, CASES, hashes)
        return case_id

    def _take(self, case_id: str, sheet: str | None, cells: dict[str, Cell]) -> None:
        editor, before = self._editor, self._known.get(case_id, _ABSENT)
        hashes = {
            key: read
            for key, cell in cells.items()
            if hashed(cell) != (was := before.cells.get(key, BLANK))
            and (read := hash_as_read(editor, case_id, key, cell)) != was
        }
        if not hashes and sheet == before.sheet:
            return
        self._note(case_id, sheet, before.cells | hashes)
        others = [states[case_id] for states in self._copies.values() if case_id in states]
        changed = [key for key in hashes if all(other.cells.get(key) != hashes[key] for other in others)]
        moved = sheet != before.sheet and all(other.sheet != sheet for other in others)

        if sheet == CASES and (moved or changed) and editor.row(case_id) is None:
            if not moved:
                self.reading.conflicts.append(f"{case_id} (gone from the benchmark)")
            if not editor.restore(case_id):
                editor.add(cells, case_id)
        elif sheet == CASES and moved and (why := editor.why_left_out(case_id)):
            self.reading.notes.append(f"{case_id} comes back only when it passes validation. Left out: {why}.")
        removed = moved and before.sheet == CASES and editor.row(case_id) is not None
        if removed and any(self._has_moved_on(case_id, key) for key in self._columns(case_id)):
            self.reading.conflicts.append(f"{case_id} (deleted in the sheet)")
        for key in changed:
            has_moved_on = self._has_moved_on(case_id, key)
            if editor.set(case_id, key, cells[key]) and has_moved_on:
                self.reading.conflicts.append(f"{case_id} {key}")
        if removed:
            editor.delete(case_id)

    def _columns(self, case_id: str) -> list[str]:
        """The keys that the workbook has for a case. One that came after the export is none of its business."""
        exported = self._book.exported.get(case_id)
        return [key for key in self._editor.keys if exported is None or key in exported.cells]

    def _has_moved_on(self, case_id: str, key: str) -> bool:
        """A constant or a step that fills a blank of an added row is nobody's change."""
        if case_id not in self._book.exported and not self._editor.is_edited(case_id, key):
            return False
        now = (self._editor.row(case_id) or {}).get(key)
        return hashed(now) != self._known.get(case_id, _ABSENT).cells.get(key, BLANK)

    def _note(self, case_id: str, sheet: str | None, hashes: dict[str, str]) -> None:
        exported = self._book.exported.get(case_id, _ABSENT).cells
        differing = {key: cell for key, cell in hashes.items() if cell != exported.get(key, BLANK)}
        self.states[case_id] = RowState(sheet, differing)
