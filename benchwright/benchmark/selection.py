"""Which rows of a table are cases."""

import re
from collections.abc import Sequence

from benchwright.errors import Problem, UserError
from benchwright.tables.cells import Cell, Row, fold
from benchwright.tables.table import Table
from benchwright.text import as_text, clip

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|합 ?계|총 ?계|소 ?계|총 ?합계?):?")
_AMOUNT = re.compile(r"\W*\d[\d\W]*\w?")
_FOOTNOTE = re.compile(r"※|주\d?\)|(notes?|sources?|출처|자료|비고|참고) ?:")


def select(table: Table, last_row: int | None, where: Sequence[tuple[int, Sequence[str | None]]]) -> list[Row]:
    """`where` pairs a column's position with the values that it may hold."""
    every = rows = list(table.rows(last_row))
    for at, values in where:
        allowed = {fold(value or "") for value in values}
        kept = [row for row in rows if fold(as_text(row[1][at])) in allowed]
        if rows and not kept:
            held = clip(", ".join(dict.fromkeys(as_text(cells[at]) or "null" for _, cells in rows)), 200)
            message = f'no row of {table.place} is left. Its column "{table.columns[at]}" holds: {held}.'
            raise UserError(Problem(message, ("where",)))
        rows = kept
    if last_row is None and rows and (end := end_of_cases(table, every)) < rows[-1][0]:
        raise UserError(
            f"{table.place}: what follows row {end} looks like totals or notes, not cases. "
            f"Set `last_row: {end}` to leave it out, or `last_row: {rows[-1][0]}` to keep it."
        )
    return rows


def end_of_cases(table: Table, rows: list[Row]) -> int:
    """The last row that is not a footer. One with every cell filled is a case, even below a declared table."""
    for number, cells in reversed(rows):
        is_outside = table.declared_end is not None and number > table.declared_end and None in cells
        if not is_outside and not _is_footer(cells):
            return number
    return rows[-1][0]


def _is_footer(cells: list[Cell]) -> bool:
    label, *rest = [fold(as_text(cell)) for cell in cells if cell is not None]
    if not rest and len(cells) > 1 and _FOOTNOTE.match(label):
        return True
    # A lone question "Total" with a number for an answer is a case.
    return (None in cells or len(rest) > 1) and bool(_TOTAL.fullmatch(label)) and all(map(_AMOUNT.fullmatch, rest))
