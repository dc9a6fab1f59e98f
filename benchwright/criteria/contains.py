from typing import ClassVar

from pydantic import field_validator

from benchwright.config.options import Texts
from benchwright.criteria.base import Subject
from benchwright.criteria.textual import Textual, quoted
from benchwright.results import Result, passed
from benchwright.text import as_text


class Contains(Textual):
    """The response contains a text, or each of several."""

    revision: ClassVar[int] = 1
    reads_keys: ClassVar[tuple[str, ...]] = ("expected_response",)

    value: Texts | None = None
    """Taken to the letter. Without it, the case's expected response."""

    @field_validator("value")
    @classmethod
    def _can_be_missed(cls, value: list[str] | None) -> list[str] | None:
        if value is not None and not (value and all(value)):
            raise ValueError("must not be empty: every response contains an empty text.")
        return value

    def required_keys(self) -> tuple[str, ...]:
        return () if self.value else self.reads_keys

    async def score(self, subject: Subject) -> Result:
        wanted = self.value or [as_text(self.key(subject.case, "expected_response")).strip()]
        response = self.comparable(self.output(subject.outputs, "response"))
        if missing := [text for text in wanted if self.comparable(text) not in response]:
            return passed(False, f"The response lacks {', '.join(map(quoted, missing))}.")
        return passed(True, f"The response contains {', '.join(map(quoted, wanted))}.")
