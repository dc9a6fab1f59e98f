"""A table under its header, and how that header is found."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from benchwright.errors import Problem, UserError
from benchwright.tables import limits
from benchwright.tables.cells import Cell, Row, column_letter, fold
from benchwright.text import clip, nfc


@dataclass(frozen=True)
class Request:
    """What a reader is asked for."""

    wanted: Sequence[str]
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None


class BadRow(NamedTuple):
    """A row that cannot be read. The rest are read first, so that all such rows are reported together."""

    number: int
    fault: str


@dataclass(frozen=True)
class Header:
    number: int
    cells: list[Cell]
    found: int
    """How many of the wanted columns it has."""

    def is_repeated_by(self, cells: list[Cell]) -> bool:
        """Tables pasted below one another bring their headers along, and joined files their byte-order marks too."""
        if cells[1:] != self.cells[1:] or not any(cells[1:]):
            return False
        return fold(str(cells[0])).strip('"') == fold(str(self.cells[0]))


def find_header(rows: Iterable[Row], request: Request) -> Header | None:
    """The row with most of the wanted names. Where none has any, the first that is as full as rows usually are."""
    if (number := request.header_row) is None:
        head = list(islice(rows, limits.HEADER_ROWS))
    else:
        head = [row for row in takewhile(lambda row: row[0] <= number, rows) if row[0] == number]
    if not head:
        return None
    wanted = set(map(fold, request.wanted))
    distinct = [{fold(cell[:1000]) for cell in cells if isinstance(cell, str)} for _, cells in head]
    found = [len(names & wanted) for names in distinct]
    if not (most := max(found)):
        usual = max(Counter(map(len, distinct)).items(), key=lambda seen: (seen[0] * seen[1], seen[0]))[0]
        return next(Header(*row, 0) for row, names in zip(head, distinct, strict=True) if len(names) > usual // 2)

    def layout(at: int) -> list[int]:
        return [column for column, cell in enumerate(head[at][1]) if isinstance(cell, str) and fold(cell) in wanted]

    # A title may hold a wanted name, and so may a case: the header is the first such row that is not mostly empty.
    fitting = [at for at in range(len(head)) if found[at] == most]
    fullest = max(len(distinct[at]) for at in fitting)
    best = next(at for at in fitting if len(distinct[at]) > fullest // 2)
    # In a header of two rows, some names are merged down and the lower row has the rest.
    while best + 1 in fitting and layout(best + 1) == layout(best) and len(distinct[best + 1]) > len(distinct[best]):
        best += 1
    return Header(*head[best], most)


def no_header(place: str, request: Request) -> UserError:
    if request.header_row:
        return UserError(Problem(f"row {request.header_row} of {place} is empty. Rows count from 1.", ("header_row",)))
    return UserError(f"{place} is empty. It needs at least a row of column names.")


class Table:
    """Every column has a name of its own: `column C` without a header, `note (B)` and `note (D)` for a repeated one."""

    def __init__(
        self,
        file: str,
        header: Sequence[Cell],
        rows: Callable[[], Iterator[Row | BadRow]],
        *,
        sheet: str | None = None,
        positions: Sequence[int] | None = None,
        declared_end: int | None = None,
    ) -> None:
        self.file = file
        self.sheet = sheet
        self.declared_end = declared_end
        """The last row of the range that the author formatted as a table, in a workbook."""
        self._rows = rows
        self.names = [" ".join(nfc(cell).split()) if isinstance(cell, str) else "" for cell in header]
        """The headers as written, blank or repeated as they may be."""
        self.unnamed = {at for at, name in enumerate(self.names) if not name}
        times = Counter(map(fold, self.names))
        letters = map(column_letter, positions or range(len(header)))
        self.columns = [
            f"column {letter}" if not name else name if times[fold(name)] == 1 else f"{name} ({letter})"
            for name, letter in zip(self.names, letters, strict=True)
        ]

    @property
    def place(self) -> str:
        return place_of(self.file, self.sheet)

    def index(self, name: str) -> int:
        folded = fold(name)
        found = [
            at for at, names in enumerate(zip(self.columns, self.names, strict=True)) if folded in map(fold, names)
        ]
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(f'"{self.columns[at]}"' for at in found)
            raise UserError(f'the header "{name}" is repeated in {self.place}. Name one of them: {choices}.')
        named = [clip(column, 60) for at, column in enumerate(self.columns) if at not in self.unnamed]
        raise UserError(f'no column "{name}" in {self.place}. Its columns are: {clip(", ".join(named), 1000)}.')

    def rows(self, last_row: int | None = None) -> Iterator[Row]:
        """Each row has a cell for every column. Blank rows are passed over."""
        blank: list[Cell] = [None] * len(self.columns)
        faults = []
        for row in self._rows():
            if last_row and row[0] > last_row:
                break
            if isinstance(row, BadRow):
                faults.append(f"{self.place}, row {row.number}: {row.fault}")
            elif (cells := row[1]) != blank:
                if max(map(len, filter(None, cells)), default=0) > limits.CELL_CHARACTERS:
                    raise limits.cell_too_long(self.place, row[0])
                yield row
        if faults:
            raise UserError(*some_of(faults))


def place_of(file: str, sheet: str | None) -> str:
    return file if sheet is None else f"{file} (sheet {sheet})"


def some_of(messages: Sequence[str], option: tuple[str | int, ...] = ()) -> list[Problem]:
    """The first few of many problems of one kind."""
    listed = list(messages[: limits.LISTED_ROWS])
    if more := len(messages) - len(listed):
        listed[-1] += f" The same goes for {more:,} more."
    return [Problem(message, option) for message in listed]
