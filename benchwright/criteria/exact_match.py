from typing import ClassVar

from benchwright.criteria.answers import Answered, any_of
from benchwright.criteria.base import Subject
from benchwright.criteria.textual import Textual, quoted
from benchwright.results import Result, passed
from benchwright.text import as_data, as_text


class ExactMatch(Answered, Textual):
    """The response is the expected response, or an acceptable one, apart from white space at its ends."""

    revision: ClassVar[int] = 2

    async def score(self, subject: Subject) -> Result:
        response = self.output_data(subject.outputs, "response")
        expected = self.key(subject.case, "expected_response")
        text = self.comparable(as_text(response).strip())
        if not (isinstance(response, str) and isinstance(expected, str)):
            # A real list has no spelling, so the other side's spaces cannot be held against it.
            response, expected = as_data(response), as_data(expected)
        if self.comparable(as_text(response).strip()) == self.comparable(as_text(expected).strip()):
            return passed(True, "The response is the expected one.")
        answers = self.answers(subject.case)
        for answer in answers:
            if text == self.comparable(answer):
                return passed(True, f"The response is the acceptable answer {quoted(answer)}.")
        return passed(False, f"The response is not {any_of(answers)}.")
