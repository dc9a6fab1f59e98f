"""What is recorded about a run. It is stored as JSON, so a field may be added but never changed."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from benchwright.config.gates import Gates
from benchwright.config.options import Name

RunStatus = Literal["running", "paused", "completed", "needs_review", "incomplete", "failed"]
FINISHED: tuple[RunStatus, ...] = ("completed", "needs_review")
UNCOUNTED = -1
"""As `labels_seen`, for a run that came as a file and so was summed up among other labels."""
Id = Annotated[str, Field(pattern="^[0-9a-f]+$")]
"""Ids and names become file names, and a run file may come from anywhere."""
_IF_ANY = Field(exclude_if=lambda value: value is None)


class BenchmarkInfo(BaseModel):
    name: str
    version: Id
    cases: int


class CriterionSummary(BaseModel):
    mean: float | None
    low: float | None
    high: float | None
    at_least: float | None
    at_most: float | None
    scored: int
    pending: int
    errors: int
    skipped: int
    pass_k: Annotated[list[float] | None, _IF_ANY] = None
    spread: Annotated[float | None, _IF_ANY] = None
    """The standard deviation of a case's score from one repetition to the next."""
    unsteady: Annotated[int | None, _IF_ANY] = None
    """The cases whose repetitions did not all get the same score."""
    phrasings: Annotated[dict[str, int] | None, _IF_ANY] = None
    """Of the groups with several cases, in how many the scores agree, disagree or are undecided."""


class RubricRecord(BaseModel):
    text: str
    levels: list[str]
    model: str


class CriterionDefinition(BaseModel):
    type: str
    fingerprint: str
    data: str | None = None
    """A hash of the data that it scores against."""
    weight: float
    outputs: list[str]
    """The outputs that it reads."""
    metadata: list[str] = Field(default_factory=list)
    """The metadata keys that it reads, and that so count as part of a case."""
    verdicts: list[str] = Field(default_factory=list)
    """The outputs that hold a verdict that was made elsewhere."""
    is_opinion: bool = False
    """Whether a judge or a rater gives its scores, and no rule."""
    rubric: RubricRecord | None = None
    answered_by: list[str] = Field(default_factory=list)
    """The names under which its judge's server answered."""

    def is_like(self, other: "CriterionDefinition | None") -> bool:
        """Whether results under the two can be compared."""
        return other is not None and (self.fingerprint, self.data) == (other.fingerprint, other.data)

    def read_from(self, outputs: dict[str, Any] | None) -> dict[str, Any]:
        """The outputs to show beside one of its results."""
        given = outputs or {}
        return {name: given[name] for name in self.outputs if name in given} or given


class Overlap(BaseModel):
    baseline_cases: int
    shared_ids: int


class Run(BaseModel):
    id: Id
    target: Name
    status: RunStatus = "running"
    criteria: dict[str, CriterionSummary] = Field(default_factory=dict)
    overall: float | None = None
    """The criteria's means, weighted."""
    stopped: str | None = None
    """Why it ended early."""

    pipeline: Name
    benchmark: BenchmarkInfo
    cases: int
    """Fewer than the benchmark has if the run was limited."""
    repetitions: int
    started_at: datetime
    finished_at: datetime | None = None
    user: str
    commit: str | None = None
    author: str | None = None
    """The commit's."""
    invocation: Id
    """Shared by the runs that one command started."""
    flow_run_id: str | None = None
    outputs_from: str | None = None
    stands_in: bool = False
    """It is a baseline's outputs scored again, or two runs' outputs compared. Such a run is not listed."""
    overlap: Annotated[Overlap | None, _IF_ANY] = None
    """Of the baseline that it stands in for with the benchmark. It has itself only the cases whose inputs stayed."""

    config_file: str
    config: dict[str, Any]
    target_fingerprint: str
    definitions: dict[str, CriterionDefinition]
    max_errors: float
    gates: Gates | None = None
    baseline: str | None = None
    """The run that it was compared with, which may be a stand-in."""
    baseline_file: str | None = None
    """Where that came from, as seen from the project's root, if not from the workspace."""
    pairwise: str | None = None
    """The run that holds a judge's comparisons of the two."""

    reviewed: int = 0
    """How many of its results a person has labelled."""
    labels_seen: int = 0
    """How many labels there were under its criteria, in all runs, when it was summed up."""
    artifacts_outdated: bool = False

    @property
    def errors(self) -> int:
        return sum(summary.errors for summary in self.criteria.values())

    def to_review(self, criterion: str, outputs: dict[str, Any] | None) -> dict[str, Any]:
        """What a person is to judge: the answer itself, without any verdict that was recorded beside it."""
        verdicts = {name for definition in self.definitions.values() for name in definition.verdicts}
        answer = {name: value for name, value in (outputs or {}).items() if name not in verdicts}
        return self.definitions[criterion].read_from(answer)

    @property
    def limited(self) -> bool:
        return self.cases < self.benchmark.cases
