"""A number in a workbook, as its author saw it."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import from_excel
from xlfmt import format_value  # type: ignore[import-untyped]

from benchwright.tables.cells import ErrorCell, iso_moment

# Korean, Chinese and Japanese Excel use these built-in formats without writing them into the file.
_EAST_ASIAN = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd") | {32: "h:mm", 33: "h:mm:ss"}
FORMATS = dict(BUILTIN_FORMATS) | _EAST_ASIAN

_NOT_SHOWN = ErrorCell("########")
"""What Excel shows for a date or time outside its calendar."""
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am/pm|a/p|e[-+]', re.IGNORECASE)


def displayer(code: str, epoch: datetime) -> Callable[[str], str]:
    """The function that shows a stored number under this format code. Dates are shown in ISO form."""
    code = code.replace("G/표준", "General")
    if code.lower() in ("", "general", "@"):
        return _general
    letters = _LITERALS.sub("", code).lower()
    has_clock = "h" in letters or "s" in letters
    if re.search("[yd]", letters) or ("m" in letters and not has_clock and "[" not in letters):
        return partial(_date, epoch=epoch, has_clock=has_clock)
    if "h" in letters and "[" not in letters:
        code = "hh:mm:ss" if "s" in letters else "hh:mm"
    return partial(_formatted, code=code)


def text_displayer(code: str) -> Callable[[str], str] | None:
    """The function that shows a text under this format code, if the code adds words to it, as `@"님"` does."""
    if "@" not in code or str(format_value("x", code)).strip() in ("x", ""):
        return None
    before, *rest = str(format_value("\ue000", code)).strip().split("\ue000")
    return lambda text: text.join([before, *rest]) if rest and text.strip() else text


def _general(stored: str) -> str:
    if stored.isdigit():
        return stored
    # Excel shows 15 digits of the 17 that it stores: 0.3 for 0.1 + 0.2.
    number = Decimal(format(float(stored), ".15g"))
    return format(number, "f" if -20 < number.adjusted() < 25 else "E")


def _formatted(stored: str, code: str) -> str:
    shown = str(format_value(Decimal(_general(stored)), code)).strip()
    return _NOT_SHOWN if shown == _NOT_SHOWN else shown


def _date(stored: str, epoch: datetime, has_clock: bool) -> str:
    serial = float(stored)
    if not 0 <= serial < 2_957_004:
        return _NOT_SHOWN
    moment = from_excel(serial, epoch)
    if isinstance(moment, time | timedelta):
        return str(moment)
    assert isinstance(moment, datetime)
    moment = (moment + timedelta(milliseconds=500)).replace(microsecond=0)
    return iso_moment(moment) if has_clock else moment.date().isoformat()
