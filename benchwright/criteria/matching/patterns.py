"""Users' regular expressions, under a time limit."""

from itertools import islice
from typing import Annotated

import regex
from pydantic import AfterValidator

from benchwright.errors import CaseFailed
from benchwright.text import nfc

MAX_SECONDS = 1
"""Some patterns backtrack for hours on some texts. The standard library's engine cannot be interrupted."""


def _compiles(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"not a regular expression: {error}.") from None
    return nfc(pattern)


Pattern = Annotated[str, AfterValidator(_compiles)]


def matches(pattern: str, text: str, *, ignore_case: bool = False, most: int | None = None) -> list[str]:
    """Of each match the first group that took part, or else all of it."""
    try:
        found = list(islice(regex.finditer(pattern, text, regex.IGNORECASE * ignore_case, timeout=MAX_SECONDS), most))
    except TimeoutError:
        raise CaseFailed(f"The pattern took more than {MAX_SECONDS} s on this response. Simplify it.") from None
    return [next((group for group in match.groups() if group is not None), match[0]) for match in found]
