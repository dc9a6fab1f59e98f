"""Writing a workbook whose cells are text."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill

from benchwright.errors import UserError
from benchwright.tables import limits
from benchwright.tables.cells import column_letter
from benchwright.text import as_text

_WRAPPED = Alignment(wrap_text=True, vertical="top")
_MOST_CHARACTERS = 32_767
# What XML cannot carry, and the underscore of a text that already looks like the escape for it.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def new_book() -> openpyxl.Workbook:
    book = openpyxl.Workbook(write_only=True)
    # Formatted as text, a cell keeps its leading zeros when someone edits it.
    book.add_named_style(NamedStyle("cell", number_format="@", alignment=_WRAPPED))
    book.add_named_style(NamedStyle("header", number_format="@", font=Font(bold=True, size=11)))
    return book


def add_sheet(
    book: openpyxl.Workbook,
    title: str,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    colours: Sequence[str | None] = (),
) -> None:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "A2"
    for position in range(len(columns)):
        # The column's own format holds for its blank cells, and for the rows that someone adds.
        dimensions = sheet.column_dimensions[column_letter(position)]
        dimensions.width, dimensions.number_format, dimensions.alignment = 32, "@", _WRAPPED

    def blanks(style: str) -> list[Any]:
        made = [WriteOnlyCell(sheet) for _ in columns]
        for blank in made:
            blank.style = style
        return made

    def filled(cell: Any, value: Any, number: int, column: str) -> Any:
        if value is None or (type(value) in (int, float) and math.isfinite(value) and abs(value) < 1e15):
            return value
        text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
        if (length := len(text.encode("utf-16-le")) // 2) > _MOST_CHARACTERS:
            raise _beyond_excel(f'row {number}, column "{column}" has {length:,} characters', _MOST_CHARACTERS)
        cell.value = text
        cell.data_type = "s"  # Never a formula or an error, whatever it begins with.
        return cell

    try:
        headers = [filled(cell, column, 1, column) for cell, column in zip(blanks("header"), columns, strict=True)]
        for header, colour in zip(headers, colours, strict=False):
            if colour:
                header.fill = PatternFill("solid", start_color=colour)
        sheet.append(headers)
        cells = blanks("cell")  # A row is written as it is appended, so all can use the same ones.
        for number, row in enumerate(rows, 2):
            if number > limits.EXCEL_ROWS:
                raise _beyond_excel("there are too many rows", limits.EXCEL_ROWS)
            sheet.append(
                [filled(cell, value, number, name) for cell, value, name in zip(cells, row, columns, strict=True)]
            )
    except BaseException:
        sheet.close()  # Left open, its stream complains when it is collected.
        raise


def _beyond_excel(fact: str, limit: int) -> UserError:
    return UserError(f"{fact}, and xlsx holds at most {limit:,}. Write csv, jsonl or parquet instead.")
