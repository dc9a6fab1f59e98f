"""What a build found, as plain data."""

from typing import Literal

from pydantic import BaseModel, Field

from benchwright.benchmark.table import LeftOut
from benchwright.tools.report import StepReport


class ExpectationResult(BaseModel):
    expectation: str
    on_fail: Literal["stop", "drop", "warn"]
    holds: bool
    cases: list[str]
    """Those that fail it."""
    observed: str | None
    """What the ids do not tell: a figure about a whole key or the table, or that cells could not be read."""


class BuildReport(BaseModel):
    steps: list[StepReport] = Field(default_factory=list)
    expectations: list[ExpectationResult] = Field(default_factory=list)
    left_out: list[LeftOut] = Field(default_factory=list)
    awaits_approval: str | None = None
    """The step whose sample a person has yet to approve."""
    stopped: str | None = None
    """Why no more calls could be made."""

    @property
    def complete(self) -> bool:
        return not self.awaits_approval and not any(step.missing for step in self.steps)

    @property
    def stopping(self) -> list[ExpectationResult]:
        """While cells are still to be made, an expectation that fails may yet hold."""
        failed = [result for result in self.expectations if result.on_fail == "stop" and not result.holds]
        return failed if self.complete else []
