"""One `ingest` entry: its rows, under the keys of the map."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.values import LIST_KEYS, to_value
from benchwright.config.sources import Binding, Constant, KeyMap, Source
from benchwright.errors import OptionPath, Problem, UserError, collecting, suggest
from benchwright.tables.cells import Cell, Row, fold, unless_blank
from benchwright.tables.read import read_table
from benchwright.tables.table import Table, place_of, some_of
from benchwright.text import as_text, clip

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|합 ?계|총 ?계|소 ?계|총 ?합계?):?")
_AMOUNT = re.compile(r"\W*\d[\d\W]*\w?")


@dataclass
class SourceRows:
    file: str
    sheet: str | None
    numbers: list[int]
    columns: dict[str, list[Any]]
    """The values of each key, and under `case_id` any ids that the file gives."""

    def place(self, at: int) -> str:
        return f"{place_of(self.file, self.sheet)}, row {self.numbers[at]}"


def read_source(source: Source, key_map: KeyMap, entry: OptionPath, problems: list[Problem]) -> SourceRows | None:
    """Adds to `problems` rather than raising, and gives the rows if they could be read at all."""
    bound = _bind(source, key_map, entry, problems)
    named = {key: binding for key, (binding, _) in bound.items() if isinstance(binding, str)}
    where = {name: named.get(name, name) for name in source.where}
    with (
        collecting(problems, *entry),
        read_table(
            source.path,
            [*named.values(), *where.values()],
            sheet=source.sheet,
            header_row=source.header_row,
            encoding=source.encoding,
        ) as table,
    ):
        positions: dict[str, int] = {}
        tests: dict[int, set[str]] = {}
        for key, column in named.items():
            with collecting(problems, *bound[key][1]):
                positions[key] = table.index(column)
        for name, column in where.items():
            with collecting(problems, *entry, "where", name):
                tests[table.index(column)] = {fold(value or "") for value in source.where[name]}
        if len(positions) < len(named) or len(tests) < len(set(where.values())):
            return None

        rows = _select(table, source, tests)
        read = SourceRows(table.file, table.sheet, [number for number, _ in rows], {})
        keep = (source.unmapped or key_map.unmapped) == "metadata"
        for key, at in _unmapped(table, positions, bound).items():
            if (keep or key == CASE_ID) and (at not in table.unnamed or any(cells[at] for _, cells in rows)):
                positions[key] = at
        for key in dict.fromkeys([*bound, *positions]):
            binding, option = bound.get(key, (None, entry))
            if key in positions:
                cells: list[Cell] = [cells[positions[key]] for _, cells in rows]
            else:
                cells = [_constant(binding)] * len(rows)
            read.columns[key], faults = _values(key, cells, key_map)
            column = f', column "{table.columns[positions[key]]}"' if key in positions else ""
            problems += some_of([f"{read.place(at)}{column}: {fault}" for at, fault in faults], option)
        if CASE_ID in named:
            blank = [at for at, value in enumerate(read.columns[CASE_ID]) if value is None]
            advice = "the id is blank. Fill it in, or end the table above it with `last_row`."
            problems += some_of([f"{read.place(at)}: {advice}" for at in blank], bound[CASE_ID][1])
        return read
    return None


def _bind(
    source: Source, key_map: KeyMap, entry: OptionPath, problems: list[Problem]
) -> dict[str, tuple[Binding, OptionPath]]:
    """What fills each key in this file, and the option that says so."""
    bound: dict[str, tuple[Binding, OptionPath]]
    bound = {key: (key_map.bindings[key], ("map", role, key)) for key, role in key_map.roles.items()}
    if key_map.id:
        bound[CASE_ID] = key_map.id, ("map", "id")
    for key, binding in source.columns.items():
        option = (*entry, "columns", key)
        if key in key_map.roles:
            bound[key] = binding, option
        elif key in ("id", CASE_ID):
            bound[CASE_ID] = binding, option
        else:
            problems.append(Problem(f'`map` has no key "{key}". {suggest(key, key_map.roles, "keys")}', option))
    return bound


def _unmapped(table: Table, positions: dict[str, int], bound: Iterable[str]) -> dict[str, int]:
    """The key for each other column. It is in lower case, so that retyping a header does not make new cases."""
    taken = set(map(fold, bound))
    keys = {}
    for at, column in enumerate(table.columns):
        if at not in positions.values():
            key = fold(column)
            while key in taken:
                key = "source_" + key
            taken.add(key)
            keys[key] = at
    return keys


def _select(table: Table, source: Source, tests: dict[int, set[str]]) -> list[Row]:
    last_row = source.last_row
    rows = list(takewhile(lambda row: row[0] <= last_row, table.rows()) if last_row else table.rows())
    for at, allowed in tests.items():
        kept = [row for row in rows if fold(as_text(row[1][at])) in allowed]
        if rows and not kept:
            values = clip(", ".join(dict.fromkeys(as_text(cells[at]) or "null" for _, cells in rows)), 200)
            message = f'no row of {table.place} is left. Its column "{table.columns[at]}" holds: {values}.'
            raise UserError(Problem(message, ("where",)))
        rows = kept
    if last_row is None and len(rows) > 1 and _is_total(rows[-1][1]) and not _is_total(rows[-2][1]):
        number = rows[-1][0]
        raise UserError(
            f"{table.place}, row {number} looks like a total, not a case. "
            f"Set `last_row: {number - 1}` to leave it out, or `last_row: {number}` to keep it."
        )
    return rows


def _is_total(cells: list[Cell]) -> bool:
    label, *amounts = [fold(as_text(cell)) for cell in cells if cell is not None]
    has_gap_or_sum = None in cells or len(amounts) > 1
    return bool(_TOTAL.fullmatch(label)) and has_gap_or_sum and all(map(_AMOUNT.fullmatch, amounts))


def _constant(binding: Binding) -> Cell:
    value: Cell = binding.value if isinstance(binding, Constant) else None
    return unless_blank(value) if isinstance(value, str) else value


def _values(key: str, cells: list[Cell], key_map: KeyMap) -> tuple[list[Any], list[tuple[int, str]]]:
    role = key_map.roles.get(key)
    is_list = role is not None and key in LIST_KEYS
    refuse_errors = role in ("input", "reference") or key == CASE_ID
    values, faults = [], []
    for at, cell in enumerate(cells):
        try:
            values.append(to_value(cell, is_list=is_list, refuse_errors=refuse_errors))
        except ValueError as error:
            values.append(cell)
            faults.append((at, str(error)))
    if key == CASE_ID:
        values = [as_text(value).strip() or None for value in values]
    return values, faults
