from typing import Any, ClassVar, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.textual import quoted
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed, scored, skipped
from benchwright.text import number_in


class Latency(Criterion):
    """The target answers in time. Waiting for a turn, and tries that failed, do not count."""

    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ()

    max_seconds: PositiveFloat
    """An answer that takes no longer scores 1."""
    zero_at: PositiveFloat | None = None
    """Seconds. With it, the score falls evenly from `max_seconds` to here. Without it, a late answer scores 0."""
    source: str | None = Field(default=None, alias="output")
    """An output that holds the time, in place of the time that was measured."""
    unit: Literal["s", "ms"] = "s"
    """The unit of that output."""

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.zero_at is not None and self.zero_at <= self.max_seconds:
            raise ValueError("zero_at must be more than max_seconds.")
        if self.unit != "s" and not self.source:
            raise ValueError("unit is that of `output`, which is not set. max_seconds is always in seconds.")
        return self

    def required_outputs(self) -> list[list[str]]:
        return [[self.source]] if self.source else []

    def needs_timing(self) -> bool:
        return not self.source

    def evidence(self, subject: Subject) -> Any:
        return self._seconds(subject)

    async def score(self, subject: Subject) -> Result:
        seconds = self._seconds(subject)
        if seconds is None:
            return skipped(f"No {self.source} was recorded.")
        in_time = seconds <= self.max_seconds
        reason = f"The target took {seconds:g} s, {'within' if in_time else 'over'} the {self.max_seconds:g} s allowed."
        if self.zero_at and self.max_seconds < seconds < self.zero_at:
            result = scored((self.zero_at - seconds) / (self.zero_at - self.max_seconds), reason)
        else:
            result = passed(in_time, reason)
        result.details = {"seconds": seconds}
        return result

    def _seconds(self, subject: Subject) -> float | None:
        if not self.source:
            return _measured(subject)
        if not (text := self.output(subject.outputs, self.source).strip()):
            return None
        if (number := number_in(text)) is None or number < 0:
            raise CaseFailed(f"The recorded {self.source} {quoted(text)} is not a number from 0 up.")
        return number / 1000 if self.unit == "ms" else number


def _measured(subject: Subject) -> float:
    """The last try is the one that gave the outputs."""
    for span in reversed(subject.trace.spans):
        if span["step"] == "target" and "seconds" in span and "error" not in span:
            return float(span["seconds"])
    raise CaseFailed("The target was not timed, as a recorded one is not. Name the output with its time in `output`.")
