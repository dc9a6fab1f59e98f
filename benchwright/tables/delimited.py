"""csv and tsv."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any

from benchwright.benchmark.case import CASE_ID
from benchwright.tables import limits
from benchwright.tables.cells import Cell, Row, unless_blank
from benchwright.tables.encoding import read_lines
from benchwright.tables.quotes import split_loosely
from benchwright.tables.table import BadRow, Header, Request, Table, find_header, no_header
from benchwright.text import as_text

# What a spreadsheet would run. Leading apostrophes match too, so that adding one can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@＝＋－＠])")
_OWN_HEADER = re.compile(re.escape(codecs.BOM_UTF8) + rb'(?:"[^"]*"[,\t]?)+\n')
_FEWEST_LINES, _HEAD_CHARACTERS = 10, 1_000_000
_HOW_TO_QUOTE = 'Put the whole cell in quotes, and double those within it: """Yes"", he said".'
_HOW_TO_FIT = "Put quotes around a cell that holds the delimiter, or set `header_row` if the header is elsewhere."


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    spaced: bool = False
    """A space follows each delimiter."""
    line_end: str = "\n"
    guarded: bool = False
    """Formulas have an apostrophe before them, which `write` put there."""
    closing: list[str] | None = None
    """The code fence that ends a table copied from a chat or a README."""


def read(path: Path, request: Request) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    head = _head(read_lines(path, request.encoding), request.header_row or 0)
    dialect = _find_dialect(path, head, request)
    header = find_header(_glance(head, dialect), request)
    if header is None:
        raise no_header(path.name, request)
    with path.open("rb") as file:
        # In anyone else's file, the apostrophe of `'+' 버튼` is part of the text.
        guarded = header.cells[0] == CASE_ID or bool(_OWN_HEADER.match(file.read(100_000)))
    dialect = replace(dialect, guarded=guarded, closing=["```"] if head[0].startswith("```") else None)
    names = dict(_glance(head, dialect)).get(header.number, header.cells)
    return Table(path.name, names, lambda: _body(read_lines(path, request.encoding), dialect, header, path.name))


def _head(lines: Iterator[str], header_row: int) -> list[str]:
    """Fewer lines if they are long, since each delimiter is tried on all of them."""
    head, size = list(islice(lines, header_row + _FEWEST_LINES)), 0
    for line in islice(lines, 3 * limits.HEADER_ROWS - _FEWEST_LINES):
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
        head.append(line)
    return head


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
        for number, fields in enumerate(_reader(head, dialect, strict=False), 1):
            if any(cells := _cells(fields, dialect)):
                rows.append((number, cells))
    return rows


def _body(lines: Iterable[str], dialect: _Dialect, header: Header, name: str) -> Iterator[Row | BadRow]:
    last_line = ""
    reader = _reader(((last_line := line) for line in lines), dialect, strict=True)
    width, usual = len(header.cells), 0
    for number in count(1):
        start = reader.line_num + 1
        try:
            if (fields := next(reader, None)) is None:
                return
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.cell_too_long(name, number) from None
            fields = split_loosely(last_line, dialect.delimiter) if reader.line_num == start else None
            if fields is None or (len(fields) != width and number > header.number):
                yield BadRow(number, f"a quote on line {start} is not closed at the end of its cell. {_HOW_TO_QUOTE}")
                return  # Where the next row begins is now unknown.
        if reader.line_num > start:
            # Git and editors convert the breaks within cells along with the file's own, which must not change a case.
            fields = [field.replace(dialect.line_end, "\n") for field in fields]
        if number <= header.number or not any(cells := _cells(fields, dialect)):
            continue
        if cells == dialect.closing or header.is_repeated_by(cells):
            continue
        # Even an empty field too many may come of a stray delimiter, unless rows have ended so from the start.
        usual = usual or len(cells)
        if len(cells) <= width or (len(cells) == usual and not any(cells[width:])):
            yield number, cells if len(cells) == width else (cells + [None] * width)[:width]
        else:
            yield BadRow(number, f"{len(cells)} fields under a header of {width}. {_HOW_TO_FIT}")


def _reader(lines: Iterable[str], dialect: _Dialect, *, strict: bool) -> Any:
    return csv.reader(lines, delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=strict)


def _cells(fields: list[str], dialect: _Dialect) -> list[Cell]:
    if dialect.guarded:
        fields = [field[1:] if field[:1] == "'" and _FORMULA.match(field) else field for field in fields]
    return list(map(unless_blank, fields))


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
