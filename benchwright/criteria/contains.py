from typing import ClassVar

from pydantic import field_validator

from benchwright.config.options import Texts
from benchwright.criteria.answers import Answered, any_of
from benchwright.criteria.base import Subject
from benchwright.criteria.textual import Textual, quoted
from benchwright.results import Result, passed


class Contains(Answered, Textual):
    """The response contains a text, or each of several."""

    revision: ClassVar[int] = 2

    value: Texts | None = None
    """Taken to the letter. Without it, the case's expected response, or any acceptable one."""

    @field_validator("value")
    @classmethod
    def _can_be_missed(cls, value: list[str] | None) -> list[str] | None:
        if value is not None and not (value and all(value)):
            raise ValueError("must not be empty: every response contains an empty text.")
        return value

    def required_keys(self) -> tuple[str, ...]:
        return () if self.value else self.reads_keys

    async def score(self, subject: Subject) -> Result:
        response = self.comparable(self.output(subject.outputs, "response"))
        if self.value is None:
            for answer in self.answers_or_whole(subject.case):
                if self.comparable(answer) in response:
                    return passed(True, f"The response contains {quoted(answer)}.")
            return passed(False, f"The response lacks {any_of(self.answers(subject.case))}.")
        if missing := [text for text in self.value if self.comparable(text) not in response]:
            return passed(False, f"The response lacks {', '.join(map(quoted, missing))}.")
        return passed(True, f"The response contains {', '.join(map(quoted, self.value))}.")
