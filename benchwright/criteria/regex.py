from typing import ClassVar

import regex
from pydantic import field_validator

from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.textual import quoted
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed
from benchwright.text import nfc

MAX_SECONDS = 1
"""Some patterns backtrack for hours on some texts. The standard library's engine cannot be interrupted."""


class Regex(Criterion):
    """A regular expression matches somewhere in the response."""

    revision: ClassVar[int] = 1

    pattern: str
    """In Python's syntax. Write it in single quotes, and anchor it with ^ and $ to match the whole response."""
    ignore_case: bool = False

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str) -> str:
        try:
            regex.compile(pattern)
        except regex.error as error:
            raise ValueError(f"not a regular expression: {error}.") from None
        return nfc(pattern)

    async def score(self, subject: Subject) -> Result:
        response = nfc(self.output(subject.outputs, "response"))
        try:
            found = regex.search(self.pattern, response, regex.IGNORECASE * self.ignore_case, timeout=MAX_SECONDS)
        except TimeoutError:
            raise CaseFailed(f"The pattern took more than {MAX_SECONDS} s on this response. Simplify it.") from None
        # The match itself is not quoted: cut short, a leaked key in it could not be recognised and hidden.
        return passed(bool(found), f"The response {'matches' if found else 'does not match'} {quoted(self.pattern)}.")
