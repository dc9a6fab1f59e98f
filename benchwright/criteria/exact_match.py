from typing import ClassVar

from benchwright.criteria.base import Subject
from benchwright.criteria.textual import Textual, quoted
from benchwright.results import Result, passed
from benchwright.text import as_text


class ExactMatch(Textual):
    """The response is the expected response, apart from white space at its ends."""

    revision: ClassVar[int] = 1
    reads_keys: ClassVar[tuple[str, ...]] = ("expected_response",)

    async def score(self, subject: Subject) -> Result:
        expected = as_text(self.key(subject.case, "expected_response")).strip()
        if self.comparable(self.output(subject.outputs, "response").strip()) == self.comparable(expected):
            return passed(True, "The response is the expected one.")
        return passed(False, f"The response is not {quoted(expected)}.")
