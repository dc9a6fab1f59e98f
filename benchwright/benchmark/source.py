"""One `ingest` entry: its rows, under the keys of the map."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.selection import select
from benchwright.benchmark.values import LIST_KEYS, to_value
from benchwright.config.sources import Binding, Constant, KeyMap, Source
from benchwright.errors import OptionPath, Problem, collecting, suggest
from benchwright.tables.cells import Cell, fold, unless_blank
from benchwright.tables.read import read_table
from benchwright.tables.table import Table, place_of, some_of
from benchwright.text import as_text


@dataclass
class SourceRows:
    file: str
    sheet: str | None
    numbers: list[int]
    columns: dict[str, list[Any]]
    """The values of each key, and under `case_id` any ids that the file gives."""
    headers: dict[str, str]
    """The column that each of those was read from."""

    def place(self, at: int) -> str:
        return f"{place_of(self.file, self.sheet)}, row {self.numbers[at]}"


def read_source(
    source: Source, key_map: KeyMap, entry: OptionPath, problems: list[Problem], earlier: Collection[str] = ()
) -> SourceRows | None:
    """Adds to `problems` rather than raising, and gives the rows if they could be read at all.

    `earlier` has the keys of the files before this one, their unmapped columns among them.
    """
    bound = _bind(source, key_map, entry, problems, earlier)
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
        if is_export := _is_export(table, key_map, named.values()):
            named = {key: key for key in (CASE_ID, *key_map.roles)}
            bound = {key: (key, entry) for key in named}
        positions: dict[str, int] = {}
        tests = []
        for key, column in named.items():
            with collecting(problems, *bound[key][1]):
                positions[key] = table.index(column)
        for name, column in where.items():
            with collecting(problems, *entry, "where", name):
                tests.append((table.index(column), source.where[name]))
        if len(positions) < len(named) or len(tests) < len(where):
            return None

        rows = select(table, source.last_row, tests)
        read = SourceRows(table.file, table.sheet, [number for number, _ in rows], {}, {})
        keep = (source.unmapped or key_map.unmapped) == "metadata"
        for key, at in _unmapped(table, positions, bound).items():
            if (keep or key == CASE_ID) and (at not in table.unnamed or any(cells[at] for _, cells in rows)):
                positions[key] = at
        for key in dict.fromkeys([*bound, *positions]):
            binding, option = bound.get(key, (None, entry))
            if key in positions:
                read.headers[key] = table.columns[positions[key]]
                cells: list[Cell] = [cells[positions[key]] for _, cells in rows]
            else:
                cells = [constant_of(binding)] * len(rows)
            read.columns[key], faults = _values(key, cells, key_map)
            column = f', column "{table.columns[positions[key]]}"' if key in positions else ""
            problems += some_of([f"{read.place(at)}{column}: {fault}" for at, fault in faults], option)
        if CASE_ID in named and not is_export:  # A row added to an export gets an id of its own.
            blank = [at for at, value in enumerate(read.columns[CASE_ID]) if value is None]
            advice = "the id is blank. Fill it in, or end the table above it with `last_row`."
            problems += some_of([f"{read.place(at)}: {advice}" for at in blank], bound[CASE_ID][1])
        return read
    return None


def _bind(
    source: Source, key_map: KeyMap, entry: OptionPath, problems: list[Problem], earlier: Collection[str]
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
        elif key in earlier:
            bound[key] = binding, option
        else:
            problems.append(Problem(f'`map` has no key "{key}". {suggest(key, key_map.roles, "keys")}', option))
    return bound


def _is_export(table: Table, key_map: KeyMap, mapped: Iterable[str]) -> bool:
    """An export is headed by the keys themselves, where the map still names the columns of the original file."""
    lacks_mapped = not set(map(fold, mapped)) <= set(map(fold, table.columns))
    return lacks_mapped and {CASE_ID, *key_map.roles} <= set(table.columns)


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


def constant_of(binding: Binding) -> Cell:
    value: Cell = binding.value if isinstance(binding, Constant) else None
    return unless_blank(value) if isinstance(value, str) else value


def _values(key: str, cells: list[Cell], key_map: KeyMap) -> tuple[list[Any], list[tuple[int, str]]]:
    role = key_map.roles.get(key)
    is_list = role is not None and key in LIST_KEYS
    refuse_errors = role in ("input", "reference") or key == CASE_ID
    values, faults = [], []
    for at, cell in enumerate(cells):
        try:
            values.append(to_value(cell, is_list=is_list, refuse_errors=refuse_errors, key=key))
        except ValueError as error:
            values.append(cell)
            faults.append((at, str(error)))
    if key == CASE_ID:
        values = [as_text(value).strip() or None for value in values]
    return values, faults
