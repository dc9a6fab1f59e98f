"""A table under its header, and how that header is found."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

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


@dataclass(frozen=True)
class Header:
    number: int
    cells: list[Cell]
    found: int
    """How many of the wanted columns it has."""


def find_header(rows: Iterable[Row], request: Request) -> Header | None:
    """The row with most of the wanted names. Where none has any, the first that is as full as rows usually are."""
    if (number := request.header_row) is None:
        head = list(islice(rows, limits.HEADER_ROWS))
    else:
        head = [row for row in takewhile(lambda row: row[0] <= number, rows) if row[0] == number]
    if not head:
        return None
    wanted = set(map(fold, request.wanted))
    names = [{fold(cell[:1000]) for cell in cells if isinstance(cell, str)} for _, cells in head]
    best = max(range(len(head)), key=lambda at: (len(names[at] & wanted), len(names[at])))
    if not names[best] & wanted:
        usual = max(Counter(map(len, names)).items(), key=lambda seen: (seen[0] * seen[1], seen[0]))[0]
        best = next(at for at in range(len(head)) if len(names[at]) >= min(usual, usual // 2 + 1))
    return Header(*head[best], found=len(names[best] & wanted))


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
        rows: Callable[[], Iterator[Row]],
        *,
        sheet: str | None = None,
        positions: Sequence[int] | None = None,
    ) -> None:
        self.file = file
        self.sheet = sheet
        self._rows = rows
        self._header = list(header)
        self._names = [" ".join(nfc(cell).split()) if isinstance(cell, str) else "" for cell in header]
        self.unnamed = {at for at, name in enumerate(self._names) if not name}
        times = Counter(map(fold, self._names))
        letters = map(column_letter, positions or range(len(header)))
        self.columns = [
            f"column {letter}" if not name else name if times[fold(name)] == 1 else f"{name} ({letter})"
            for name, letter in zip(self._names, letters, strict=True)
        ]

    @property
    def place(self) -> str:
        return place_of(self.file, self.sheet)

    def index(self, name: str) -> int:
        folded = fold(name)
        found = [
            at for at, names in enumerate(zip(self.columns, self._names, strict=True)) if folded in map(fold, names)
        ]
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(f'"{self.columns[at]}"' for at in found)
            raise UserError(f'the header "{name}" is repeated in {self.place}. Name one of them: {choices}.')
        named = [clip(column, 60) for at, column in enumerate(self.columns) if at not in self.unnamed]
        raise UserError(f'no column "{name}" in {self.place}. Its columns are: {clip(", ".join(named), 1000)}.')

    def rows(self) -> Iterator[Row]:
        """Each row has a cell for every column. Blank rows are passed over, as is a header that is printed again."""
        blank: list[Cell] = [None] * len(self.columns)
        header = self._header if len(self.columns) - len(self.unnamed) > 1 else blank
        for number, cells in self._rows():
            if cells != blank and cells != header:
                for cell in cells:
                    if cell and len(cell) > limits.CELL_CHARACTERS:
                        raise limits.cell_too_long(self.place, number)
                yield number, cells


def place_of(file: str, sheet: str | None) -> str:
    return file if sheet is None else f"{file} (sheet {sheet})"


def some_of(messages: Sequence[str], option: tuple[str | int, ...] = ()) -> list[Problem]:
    """The first few of many problems of one kind."""
    listed = list(messages[: limits.LISTED_ROWS])
    if more := len(messages) - len(listed):
        listed[-1] += f" The same goes for {more:,} more."
    return [Problem(message, option) for message in listed]
