"""Excel workbooks: which sheet holds the table."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from benchwright.errors import Problem, UserError, suggest
from benchwright.tables import limits
from benchwright.tables.cells import Row, fold
from benchwright.tables.table import Header, Request, Table, find_header, no_header
from benchwright.tables.xlsx_parts import Grid, Workbook

_DAMAGE = (BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, ArithmeticError, StopIteration)
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"


def read(path: Path, request: Request) -> Table:
    with _opened(path) as book:
        grids = {name: book.grid(name) for name in _candidates(path, book, request.sheet)}
        ends = {name: book.table_ends(name) for name in grids}
    headers = {name: header for name, grid in grids.items() if (header := _header(grid, ends[name], request))}
    if not headers and request.sheet is None and (hidden := [name for name in book.sheets if name not in grids]):
        message = f"{path.name} has a table on no visible sheet. To read a hidden one, name it: {', '.join(hidden)}."
        raise UserError(Problem(message, ("sheet",)))
    if not headers:
        raise no_header(path.name if request.sheet is None else f"sheet {request.sheet} of {path.name}", request)
    sheet = _choose(path, headers, request)
    top = headers[sheet].number
    grid = {number: cells for number, cells in grids[sheet].items() if number >= top}
    columns = _columns(grid)
    header = replace(headers[sheet], cells=list(map(grid[top].get, columns)))
    return Table(
        path.name,
        header.cells,
        lambda: (row for row in _rows(grid) if row[0] > top and not header.is_repeated_by(row[1])),
        sheet=sheet,
        positions=[column - 1 for column in columns],
        declared_end=ends[sheet].get(top),
    )


@contextmanager
def _opened(path: Path) -> Iterator[Workbook]:
    with path.open("rb") as file:
        if file.read(4) == _OLD_OR_LOCKED:
            raise UserError(f"{path.name} has a password, or is an old .xls file. Save it as .xlsx with no password.")
        try:
            with ZipFile(file) as archive:
                unpacked = sum(part.file_size for part in archive.infolist())
                limits.check_size(f"{path.name} unpacks to", unpacked, limits.UNPACKED_BYTES["xlsx"])
                yield Workbook(archive)
        except (*_DAMAGE, RuntimeError, OSError):
            raise UserError(
                f"{path.name} is damaged, locked by document security (DRM), or not a workbook. "
                "Open it in Excel and save an unprotected copy as .xlsx."
            ) from None


def sheet_names(path: Path) -> tuple[list[str], list[str]]:
    """The visible ones and the hidden ones."""
    with _opened(path) as book:
        return book.visible, [name for name in book.sheets if name not in book.visible]


def _candidates(path: Path, book: Workbook, sheet: str | None) -> list[str]:
    if sheet is None:
        return book.visible
    if named := [sheet] if sheet in book.sheets else [name for name in book.sheets if fold(name) == fold(sheet)]:
        return named
    raise UserError(Problem(f'no sheet "{sheet}" in {path.name}. {suggest(sheet, book.sheets, "sheets")}', ("sheet",)))


def _header(grid: Grid, ends: dict[int, int], request: Request) -> Header | None:
    """Where no wanted name tells, a range that is formatted as a table does."""
    header = find_header(_rows(grid), request)
    if header and not header.found and not request.header_row and (tops := ends.keys() & grid.keys()):
        return find_header(_rows(grid), replace(request, header_row=min(tops)))
    return header


def _choose(path: Path, headers: dict[str, Header], request: Request) -> str:
    """The sheet with most of the wanted columns. Where it lacks some, the caller says which."""
    most = max(header.found for header in headers.values())
    fitting = [name for name, header in headers.items() if header.found == most]
    if most and len(fitting) > 1:
        listed = ", ".join(f"{name} (row {headers[name].number})" for name in fitting)
        lacks = "" if most == len(set(map(fold, request.wanted))) else "some of "
        message = f"more than one sheet of {path.name} has {lacks}the columns: {listed}. Choose one with `sheet`."
        raise UserError(Problem(message, ("sheet",)))
    return max(fitting, key=lambda name: sum(map(bool, headers[name].cells)))


def _columns(grid: Grid) -> list[int]:
    return sorted(set().union(*grid.values()))


def _rows(grid: Grid) -> Iterator[Row]:
    columns = _columns(grid)
    return ((number, list(map(grid[number].get, columns))) for number in sorted(grid) if grid[number])


def write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from benchwright.tables.xlsx_writing import add_sheet, new_book  # Reading need not wait for openpyxl.

    book = new_book()
    add_sheet(book, "Sheet1", columns, rows)
    book.save(path)
