"""One JSON object a line."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchwright.errors import UserError
from benchwright.tables.cells import Cell, Row, unless_blank
from benchwright.tables.encoding import read_lines
from benchwright.tables.table import Request, Table, some_of
from benchwright.text import as_text, to_json

_with_numbers_as_typed = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str).decode
_as_pairs = json.JSONDecoder(object_pairs_hook=tuple).decode


def read(path: Path, request: Request) -> Table:
    def lines() -> Iterator[tuple[int, str]]:
        return (line for line in enumerate(read_lines(path, request.encoding), 1) if line[1].strip())

    # Any record may bring a key of its own, so the columns take a pass over the file.
    columns: dict[str, None] = {}
    faults = []
    for number, line in lines():
        try:
            columns.update(_keys(line))
        except (ValueError, RecursionError) as error:
            cause = (
                f"not JSON ({error.msg}, column {error.colno})" if isinstance(error, json.JSONDecodeError) else error
            )
            faults.append(f"{path.name}, line {number}: {cause}. Each line must be one whole {{...}} object.")
            if not columns:  # Not JSON Lines at all.
                break
    if faults:
        raise UserError(*some_of(faults))
    if not columns:
        raise UserError(f"{path.name} is empty. It needs at least one JSON object.")

    def rows() -> Iterator[Row]:
        for number, line in lines():
            record = _with_numbers_as_typed(line)
            if nested := [key for key, value in record.items() if isinstance(value, list | dict)]:
                exact = json.loads(line)  # Within a value, such as a tool's arguments, a number stays a number.
                record.update((key, exact[key]) for key in nested)
            yield number, [_cell(record.get(column)) for column in columns]

    return Table(path.name, list(columns), rows)


def _keys(line: str) -> dict[str, None]:
    if line.lstrip().startswith("["):
        raise ValueError("a JSON array")
    pairs = _as_pairs(line)
    if not isinstance(pairs, tuple):
        raise ValueError("a bare value")
    keys = dict.fromkeys(key for key, _ in pairs)
    if len(keys) < len(pairs):
        names = [key for key, _ in pairs]
        raise ValueError(f'the key "{max(keys, key=names.count)}" is repeated')
    return keys


def _cell(value: Any) -> Cell:
    return value if isinstance(value, list | dict) else unless_blank(as_text(value))


def write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(to_json(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
