"""What a cell is, whichever format it came from."""

import re
from datetime import datetime, time
from typing import Any

from benchwright.text import nfc

Cell = str | list[Any] | dict[str, Any] | None
Row = tuple[int, list[Cell]]
"""A row's number, counted from 1 as a spreadsheet shows it, and its cells."""

_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")


class ErrorCell(str):
    """A spreadsheet's error, such as #REF!, as opposed to a text that only spells one."""


class UncomputedCell(ErrorCell):
    """A formula that was saved without its value."""


def fold(name: str) -> str:
    """A name without the differences that people do not notice: letter case, spacing and composition."""
    return " ".join(nfc(_INVISIBLE.sub("", name)).lower().split())


def unless_blank(text: str) -> str | None:
    return text if text and not text.isspace() else None


def column_letter(position: int) -> str:
    """A for 0, as a spreadsheet names its columns."""
    rest, last = divmod(position, 26)
    return (column_letter(rest - 1) if rest else "") + chr(ord("A") + last)


def iso_moment(moment: datetime) -> str:
    """Spreadsheets and dataframes hold a date as its midnight."""
    is_date = moment.tzinfo is None and moment.time() == time()
    return moment.date().isoformat() if is_date else moment.isoformat()
