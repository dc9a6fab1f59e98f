"""The workbook that experts edit: writing it, and finding what they changed.

A hidden sheet holds a hash of each cell as it was exported. Changes are found against that and not against today's
benchmark, so an untouched cell never undoes newer work, on whichever machine the workbook comes back.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.editing import Editor
from benchwright.benchmark.table import LeftOut
from benchwright.benchmark.version import Benchmark
from benchwright.errors import Problem, UserError, collecting
from benchwright.tables import xlsx
from benchwright.tables.cells import Cell, fold
from benchwright.tables.files import replacing
from benchwright.tables.read import read_table
from benchwright.text import as_text, digest, nfc

CASES, LEFT_OUT, EXPORTED = "Cases", "Left out", "benchwright"
COLOURS = {"input": "BDD7EE", "reference": "C6E0B4", "metadata": "E7E6E6"}
_WHY = "why it was left out"
_SUFFIX = " (left out)"
"""On the second sheet's headers, so that ingest finds the mapped columns on the first alone."""


def write_sheet(path: Path, benchmark: Benchmark, left_out: Sequence[LeftOut]) -> None:
    keys = benchmark.keys
    colours = [COLOURS[role] for role in keys.values()]
    gone = [[case.case_id, *map(case.values.get, keys)] for case in left_out]
    exported = (
        [row[0], sheet, " ".join(map(_hashed, row[1:]))]
        for sheet, rows in ((CASES, benchmark.rows()), (LEFT_OUT, gone))
        for row in rows
    )
    with replacing(path) as temporary:
        book = xlsx.new_book()
        xlsx.add_sheet(book, CASES, [CASE_ID, *keys], benchmark.rows(), [None, *colours])
        explained = ([row[0], case.why, *row[1:]] for row, case in zip(gone, left_out, strict=True))
        headers = [CASE_ID + _SUFFIX, _WHY, *(key + _SUFFIX for key in keys)]
        xlsx.add_sheet(book, LEFT_OUT, headers, explained, [None, None, *colours])
        xlsx.add_sheet(book, EXPORTED, [CASE_ID, benchmark.name, as_text(list(keys))], exported)
        book[EXPORTED].sheet_state = "veryHidden"
        book.save(temporary)


def _hashed(value: Any) -> str:
    """Spreadsheet programs keep the text of a cell, but not always its kind of line end."""
    return digest(nfc(as_text(value)).replace("\r\n", "\n").replace("\r", "\n"), 8)


class NotAnExport(UserError):
    pass


@dataclass
class SheetReading:
    conflicts: list[str] = field(default_factory=list)
    """Cells that were changed both in the sheet and, since its export, in the benchmark."""
    warnings: list[str] = field(default_factory=list)


def take_changes(path: Path, pipeline: str, editor: Editor) -> SheetReading:
    exported, sheets = _as_exported(path, pipeline)
    reading, problems = SheetReading(), list[Problem]()
    seen: dict[str, str] = {}
    for place, case_id, cells in _rows(path, sheets, editor, reading):
        found: list[Problem] = []
        with collecting(found):
            if case_id and seen.setdefault(case_id, place) != place:
                raise UserError(f'the id "{case_id}" is also on {seen[case_id]}. Clear it, for a new case.')
            if case_id in exported:
                _take_cells(case_id, cells, exported[case_id][1], editor, reading)
            else:
                editor.add(cells, case_id or None)
        problems += [Problem(f"{place}: {problem.message}") for problem in found]
    if problems:
        raise UserError(*problems[:20])
    for case_id, (sheet, hashes) in exported.items():
        if sheet == CASES and case_id not in seen and (row := editor.row(case_id)) is not None:
            if any(key in row and _hashed(row[key]) != was for key, was in hashes.items()):
                reading.conflicts.append(f"{case_id} (deleted in the sheet)")
            editor.delete(case_id)
    return reading


def _take_cells(
    case_id: str, cells: dict[str, Cell], hashes: dict[str, str], editor: Editor, reading: SheetReading
) -> None:
    for key, cell in cells.items():
        if _hashed(cell) != (was := hashes.get(key, _hashed(None))):
            now, changes = (editor.row(case_id) or {}).get(key), len(editor.changes)
            editor.set(case_id, key, cell)
            if len(editor.changes) > changes and _hashed(now) != was:
                reading.conflicts.append(f"{case_id} {key}")


def _as_exported(path: Path, pipeline: str) -> tuple[dict[str, tuple[str, dict[str, str]]], list[str]]:
    """Each case's sheet and its cells' hashes, and the names of the workbook's visible sheets."""
    if path.suffix.lower() != ".xlsx" or not path.is_file():
        raise UserError(f"{path} is not an xlsx file. `benchwright build CONFIG --to set.xlsx` writes one to edit.")
    visible, hidden = xlsx.sheet_names(path)
    if EXPORTED not in hidden or not visible:
        raise NotAnExport(
            f"{path.name} was not written by `benchwright build --to`, or has lost its hidden sheet, so what was "
            "changed in it cannot be told. Export again, and paste the rows into that workbook."
        )
    with read_table(path, [CASE_ID], sheet=EXPORTED, header_row=1) as table:
        if table.columns[1] != " ".join(pipeline.split()):
            raise UserError(f'{path.name} was exported from "{table.columns[1]}", and this config is "{pipeline}".')
        keys = json.loads(table.columns[2])
        return {
            str(case_id): (str(sheet), dict(zip(keys, str(hashes).split(), strict=True)))
            for _, (case_id, sheet, hashes) in table.rows()
        }, visible


def _rows(
    path: Path, sheets: list[str], editor: Editor, reading: SheetReading
) -> Iterator[tuple[str, str, dict[str, Cell]]]:
    chosen = {CASES if CASES in sheets else sheets[0]: ""} | ({LEFT_OUT: _SUFFIX} if LEFT_OUT in sheets else {})
    for sheet, suffix in chosen.items():
        with read_table(path, [name + suffix for name in (CASE_ID, *editor.keys)], sheet=sheet) as table:
            ids = table.index(CASE_ID + suffix)
            headers = set(map(fold, table.columns))
            columns = {key: table.index(key + suffix) for key in editor.keys if fold(key + suffix) in headers}
            rows = list(table.rows())
        for at, name in enumerate(table.columns):
            if at not in (ids, *columns.values()) and name != _WHY and any(cells[at] for _, cells in rows):
                reading.warnings.append(f'The column "{name}" is no key, so nothing in it is recorded. Add it to map.')
        for number, cells in rows:
            values = {key: cells[at] for key, at in columns.items()}
            if (case_id := nfc(as_text(cells[ids])).strip()) or any(values.values()):
                yield f"{table.place}, row {number}", case_id, values
