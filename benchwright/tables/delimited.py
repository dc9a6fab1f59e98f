"""csv and tsv."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from benchwright.benchmark.case import CASE_ID
from benchwright.errors import UserError
from benchwright.tables import limits
from benchwright.tables.cells import Row, unless_blank
from benchwright.tables.encoding import read_lines
from benchwright.tables.table import Request, Table, find_header, no_header, some_of
from benchwright.text import as_text

# What a spreadsheet would run. Leading apostrophes match too, so that adding one can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
_OWN_HEADER = re.compile(re.escape(codecs.BOM_UTF8) + rb'(?:"[^"]*"[,\t]?)+\n')
_FENCE = "```"


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    spaced: bool = False
    """A space follows each delimiter."""
    line_end: str = "\n"
    guarded: bool = False
    """Formulas have an apostrophe before them, which `write` put there."""


def read(path: Path, request: Request) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    head = list(islice(read_lines(path, request.encoding), (request.header_row or 0) + 3 * limits.HEADER_ROWS))
    dialect = _find_dialect(path, head, request)
    header = find_header(_glance(head, dialect), request)
    if header is None:
        raise no_header(path.name, request)
    with path.open("rb") as file:
        # In anyone else's file, the apostrophe of `'+' 버튼` is part of the text.
        guarded = header.cells[0] == CASE_ID or bool(_OWN_HEADER.match(file.read(100_000)))
    dialect = replace(dialect, guarded=guarded)
    names = next(cells for number, cells in _glance(head, dialect) if number == header.number)

    def rows() -> Iterator[Row]:
        records = _records(read_lines(path, request.encoding), dialect, path.name, strict=True)
        below = (row for row in records if row[0] > header.number)
        if head[0].startswith(_FENCE):  # Copied from a chat or a README.
            below = (row for row in below if row[1] != [_FENCE])
        return _fitted(below, len(names), path.name)

    return Table(path.name, names, rows)


def _find_dialect(path: Path, head: list[str], request: Request) -> _Dialect:
    """The delimiter that reveals the wanted columns, or else splits the rows most evenly."""

    def fit(delimiter: str) -> tuple[int, int]:
        rows = _glance(head, _Dialect(delimiter, spaced=True))
        header = find_header(rows, request)
        if header is None:
            return 0, 0
        widths = Counter(len(cells) for _, cells in rows)
        return header.found, widths[len(header.cells)] if len(header.cells) > 1 else 0

    first = head[0] if head else ""
    declared = re.match(r'"?sep=(.)"?\W*$', first, re.IGNORECASE)
    delimiter = declared[1] if declared else max(dict.fromkeys(_delimiter_of(path) + ",;\t|"), key=fit)
    header = find_header(_glance(head, _Dialect(delimiter, spaced=True)), request)
    names = dict(_glance(head, _Dialect(delimiter))).get(header.number, [])[1:] if header else []
    spaced = any(names) and all(str(name).startswith(" ") for name in names if name)
    return _Dialect(delimiter, spaced, line_end=first[len(first.rstrip("\r\n")) :] or "\n")


def _glance(head: list[str], dialect: _Dialect) -> list[Row]:
    """The first rows, as far as they can be read. Their faults are reported when the file is read in earnest."""
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(_records(head, dialect, "", strict=False))
    return rows


def _records(lines: Iterable[str], dialect: _Dialect, name: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=strict)
    number = line = 0
    try:
        for number, fields in enumerate(reader, 1):
            # Git and editors convert the breaks within cells along with the file's own, and must not change a case.
            if reader.line_num > line + 1:
                fields = [field.replace(dialect.line_end, "\n") for field in fields]
            line = reader.line_num
            if dialect.guarded:
                fields = [field[1:] if field[:1] == "'" and _FORMULA.match(field) else field for field in fields]
            if any(cells := list(map(unless_blank, fields))):
                yield number, list(cells)
    except csv.Error as error:
        if not strict:
            raise
        if "field limit" in str(error):
            raise limits.cell_too_long(name, number + 1) from None
        raise UserError(
            f"{name}, row {number + 1} (line {line + 1}): a cell opens with a quote and does not end with one. "
            'Put the whole cell in quotes, and double those within it: """Yes"", he said".'
        ) from None


def _fitted(rows: Iterable[Row], width: int, name: str) -> Iterator[Row]:
    too_long: list[str] = []
    usual = 0
    for number, cells in rows:
        # An empty last field too may come of a stray delimiter, unless rows have ended so from the start.
        usual = usual or len(cells)
        if len(cells) == width:
            yield number, cells
        elif len(cells) < width or (len(cells) == usual and not any(cells[width:])):
            yield number, (cells + [None] * width)[:width]
        else:
            too_long.append(
                f"{name}, row {number}: {len(cells)} fields under a header of {width}. "
                "Put quotes around a cell that holds the delimiter, or set `header_row` if the header is elsewhere."
            )
    if too_long:
        raise UserError(*some_of(too_long))


def write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # Without the byte-order mark, Korean Excel reads UTF-8 as CP949.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=_delimiter_of(path), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerow(map(_guard, columns))
        writer.writerows(map(_guard, row) for row in rows)


def _guard(value: Any) -> Any:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = as_text(value)
    return "'" + text if _FORMULA.match(text) else text


def _delimiter_of(path: Path) -> str:
    return "\t" if path.suffix.lower() == ".tsv" else ","
