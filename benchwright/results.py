"""What a run yields for one case."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from benchwright.benchmark.case import Case
from benchwright.models.calls import Span
from benchwright.text import digest

Status = Literal["scored", "pending", "error", "skipped"]


class KeptTable(TypedDict):
    """The first of a query's rows, those that differ before the others."""

    columns: list[str]
    rows: list[list[Any]]
    differing: int
    """How many of `rows` the other query lacks."""
    total: int


@dataclass(slots=True)
class KeptRows:
    """What two queries returned, for whoever reviews them."""

    note: str
    """A few differing rows, as a sentence that follows the result's reason."""
    expected: KeptTable | None
    actual: KeptTable | None
    until: float | None = None
    """When they expire, in seconds since the epoch."""


@dataclass(slots=True)
class Review:
    """Who labelled a result, and what the criterion had said by itself."""

    by: str
    at: str
    note: str
    status: Status
    score: float | None
    label: str | None
    reason: str


@dataclass(slots=True)
class Result:
    """One criterion's word on one output. Only a scored result has a score."""

    status: Status
    reason: str
    score: float | None = None
    label: str | None = None
    evidence: str | None = None
    """A hash of the outputs that the criterion read, if it came to that. Equal evidence gets an equal review."""
    details: dict[str, Any] | None = None
    """Plain data behind the reason, such as each claim's verdict."""
    rows: KeptRows | None = None
    review: Review | None = None

    def overrule(self, score: float, by: str, at: str, note: str) -> None:
        self.review = Review(by, at, note, self.status, self.score, self.label, self.reason)
        self.status, self.score, self.label = "scored", score, label_of(score)
        self.reason = f"Reviewed by {by}{f': {note}' if note else '.'} Automatic reason: {self.reason}"

    @property
    def full_reason(self) -> str:
        """With the differing rows, for as long as they are kept."""
        return f"{self.reason} {self.rows.note}".rstrip() if self.rows else self.reason


def label_of(score: float) -> str:
    """That a person gave."""
    return {1.0: "good", 0.0: "bad"}.get(score, "overridden")


def scored(score: float, reason: str, label: str | None = None) -> Result:
    if not 0 <= score <= 1:
        raise ValueError(f"A score lies between 0 and 1, and {score} does not.")
    return Result("scored", reason, float(score), label)


def passed(success: bool, reason: str) -> Result:
    return scored(success, reason, "good" if success else "bad")


def pending(reason: str) -> Result:
    return Result("pending", reason, label="needs_review")


def skipped(reason: str) -> Result:
    return Result("skipped", reason)


def failed(reason: str) -> Result:
    return Result("error", reason)


@dataclass(slots=True)
class Attempt:
    """One repetition of one case in one run."""

    case: Case
    repetition: int
    """From 1."""
    outputs: dict[str, Any] | None = None
    """None until the target has answered."""
    results: dict[str, Result] = field(default_factory=dict)
    trace: list[Span] = field(default_factory=list)


def trace_id(run_id: str, case_id: str, repetition: int) -> str:
    return digest([run_id, case_id, repetition], 32)
