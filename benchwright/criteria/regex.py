from typing import ClassVar

from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.matching.patterns import Pattern, matches
from benchwright.criteria.textual import quoted
from benchwright.results import Result, passed
from benchwright.text import nfc


class Regex(Criterion):
    """A regular expression matches somewhere in the response."""

    revision: ClassVar[int] = 1

    pattern: Pattern
    """In Python's syntax. Write it in single quotes, and anchor it with ^ and $ to match the whole response."""
    ignore_case: bool = False

    async def score(self, subject: Subject) -> Result:
        response = nfc(self.output(subject.outputs, "response"))
        found = matches(self.pattern, response, ignore_case=self.ignore_case, most=1)
        # The match itself is not quoted: cut short, a leaked key in it could not be recognised and hidden.
        return passed(bool(found), f"The response {'matches' if found else 'does not match'} {quoted(self.pattern)}.")
