"""An exported workbook as it comes back, with its sheets and columns renamed, moved or added to."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.edits import RowState
from benchwright.benchmark.naming import KeyNames
from benchwright.benchmark.sheet import CASES, EXPORTED, LEFT_OUT, NEVER_SAVED, SUFFIX, WHY
from benchwright.errors import UserError
from benchwright.tables import xlsx
from benchwright.tables.cells import Cell, fold
from benchwright.tables.read import read_table
from benchwright.tables.table import Table
from benchwright.text import as_text, nfc


class NotAnExport(UserError):
    pass


@dataclass
class SheetRow:
    place: str
    sheet: str
    """CASES or LEFT_OUT, whatever the sheet is called now."""
    case_id: str
    cells: dict[str, Cell]


@dataclass
class Returned:
    export: str
    """Names the export. Every copy of the workbook has it."""
    exported: dict[str, RowState]
    never_saved: bool
    rows: list[SheetRow] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)
    """A warning for each sheet and column that has no place in the benchmark."""


def read_returned(path: Path, pipeline: str, names: KeyNames) -> Returned:
    if path.suffix.lower() != ".xlsx" or not path.is_file():
        raise UserError(f"{path} is not an xlsx file. `benchwright build CONFIG --to set.xlsx` writes one to edit.")
    sheets = [name for group in xlsx.sheet_names(path) for name in group]
    if EXPORTED not in sheets:
        raise NotAnExport(
            f"{path.name} was not written by `benchwright build --to`, or has lost its hidden sheet, so what was "
            "changed in it cannot be told. Export again, and paste the rows into that workbook."
        )
    sheets.remove(EXPORTED)
    book = _as_exported(path, pipeline)
    for kind, table in _tables(path, sheets, names).items():
        sheets.remove(str(table.sheet))
        _read_rows(book, kind, table, names)
    book.foreign += [f'The sheet "{name}" was not exported, so nothing on it is recorded.' for name in sheets]
    return book


def _as_exported(path: Path, pipeline: str) -> Returned:
    with read_table(path, [CASE_ID], sheet=EXPORTED, header_row=1) as table:
        try:
            _, name, listed, export = table.names
            keys = json.loads(listed)
            exported = {
                str(case_id): RowState(str(sheet), dict(zip(keys, str(hashes).split(), strict=True)))
                for _, (case_id, sheet, hashes, _) in table.rows()
            }
        except (ValueError, TypeError):
            raise NotAnExport(
                f'the sheet "{EXPORTED}" of {path.name} was altered. Export again, and paste the rows into that.'
            ) from None
    if name != " ".join(pipeline.split()):
        raise UserError(f'{path.name} was exported from "{name}", and this config is "{pipeline}".')
    with ZipFile(path) as archive:
        return Returned(export, exported, archive.comment == NEVER_SAVED)


def _tables(path: Path, sheets: list[str], names: KeyNames) -> dict[str, Table]:
    """A sheet is known by its headers. Its name only decides between it and a copy of it."""
    wanted = [name + suffix for name in names.all for suffix in ("", SUFFIX)]
    found: dict[str, dict[str, Table]] = {CASES: {}, LEFT_OUT: {}}
    for sheet in sheets:
        with suppress(UserError), read_table(path, wanted, sheet=sheet) as table:
            if CASE_ID in (keys := _keys(table, names)) and len(set(keys) - {None}) > 1:
                found[LEFT_OUT if fold(table.names[keys.index(CASE_ID)]).endswith(SUFFIX) else CASES][sheet] = table
    if not found[CASES]:
        raise UserError(
            f'no sheet of {path.name} has the cases, under "{CASE_ID}" and their keys. Restore the headers.'
        )
    chosen = {}
    for kind, tables in found.items():
        if kind not in tables and len(tables) > 1:
            listed = ", ".join(tables)
            raise UserError(f'more than one sheet of {path.name} fits: {listed}. Name the one to read "{kind}".')
        if tables:
            chosen[kind] = tables.get(kind) or next(iter(tables.values()))
    return chosen


def _keys(table: Table, names: KeyNames) -> list[str | None]:
    """Of each column. A source column's name stands for its key unless that key has a column of its own."""
    headers = [fold(name).removesuffix(SUFFIX) for name in table.names]
    keys = list(map(names.find, headers))
    return [
        key if key and (fold(key) == header or fold(key) not in headers) else None
        for key, header in zip(keys, headers, strict=True)
    ]


def _read_rows(book: Returned, kind: str, table: Table, names: KeyNames) -> None:
    keys = _keys(table, names)
    columns = {key: at for at, key in enumerate(keys) if key}
    if twice := [key for key in columns if keys.count(key) > 1]:
        raise UserError(f'{table.place} has more than one column for "{twice[0]}". Remove or rename the others.')
    ids = columns.pop(CASE_ID)
    others = [at for at, key in enumerate(keys) if not key and table.names[at] != WHY]
    filled: set[int] = set()
    for number, cells in table.rows():
        case_id, values = nfc(as_text(cells[ids])).strip(), {key: cells[at] for key, at in columns.items()}
        if case_id or any(values.values()):
            book.rows.append(SheetRow(f"{table.place}, row {number}", kind, case_id, values))
        brings_its_reason = case_id in book.exported and book.exported[case_id].sheet == LEFT_OUT
        filled.update(at for at in others if cells[at] and not (brings_its_reason and at in table.unnamed))
    lacking = ", ".join(key for key in names.keys if key not in columns)
    advice = f"Head it with the key that it holds ({lacking}), or add it to map." if lacking else "Add it to map."
    book.foreign += [
        f'The column "{table.columns[at]}" is no key, so nothing in it is recorded. {advice}' for at in sorted(filled)
    ]
