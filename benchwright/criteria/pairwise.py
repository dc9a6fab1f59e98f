import asyncio
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel
from pydantic.json_schema import SkipJsonSchema

from benchwright.benchmark.case import Case
from benchwright.config.options import Texts
from benchwright.criteria.base import Subject, unknown_keys
from benchwright.criteria.judged import PROMPTS, Judged, to_judge
from benchwright.errors import Problem
from benchwright.models.structured import not_blank
from benchwright.results import Result, scored
from benchwright.setting import PlannedCall, Setting
from benchwright.text import nfc


class Preference(BaseModel):
    reason: Annotated[str, AfterValidator(not_blank)]
    winner: Literal["A", "B", "tie"]


class Pairwise(Judged):
    """A judge compares the baseline's output with the candidate's, blind and in both orders."""

    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ("baseline", "candidate")
    reads_keys: ClassVar[tuple[str, ...]] = ("query", "history")
    prompt_file: ClassVar[Path] = PROMPTS / "pairwise.txt"

    type: SkipJsonSchema[str] = "pairwise"
    question: Annotated[str, AfterValidator(not_blank)] = "Which response serves the person who asked better?"
    compares: str = "response"
    """The output to compare."""
    show: Texts = []  # noqa: RUF012
    """Keys of the case that the judge sees too, such as expected_response."""

    def instructions(self) -> str:
        return f"{super().instructions()}\n\nQuestion: {self.question}"

    def required_keys(self) -> tuple[str, ...]:
        return ()

    def required_outputs(self) -> list[list[str]]:
        return [[self.compares]]

    def case_keys(self) -> list[str]:
        return super().case_keys() + self.show

    def problems(self, setting: Setting) -> list[Problem]:
        return super().problems(setting) + unknown_keys(self.show, setting, "show")

    def plan(self, case: Case) -> list[PlannedCall]:
        return super().plan(case) * 2

    def material(self, case: Case, outputs: dict[str, Any]) -> dict[str, Any]:
        return {
            "conversation": self.key(case, "history"),
            "request": self.key(case, "query") or case.inputs or None,
            **{f"given-{key}": case.values.get(key) for key in self.show},
            "response-A": self.output(outputs, "baseline"),
            "response-B": self.output(outputs, "candidate"),
        }

    async def score(self, subject: Subject) -> Result:
        """1 if the candidate wins in both orders, 0 if it loses in both, and else a tie."""
        old, new = (self.output(subject.outputs, side) for side in self.reads_outputs)
        if nfc(old).strip() == nfc(new).strip():
            return scored(0.5, "The outputs are the same.", "tie")
        swapped = to_judge(self.instructions(), self.material(subject.case, {"baseline": new, "candidate": old}))
        asked = await asyncio.gather(
            self.ask(subject, Preference), self.ask(subject, Preference, swapped), return_exceptions=True
        )
        second, first = (_unless_failed(answer) for answer in asked)
        verdicts = {{"A": "loss", "B": "win"}.get(second.winner), {"A": "win", "B": "loss"}.get(first.winner)}
        if len(verdicts) > 1:
            reason = f"The order decided. With the candidate as B: {second.reason} With it as A: {first.reason}"
            return scored(0.5, reason, "flip")
        label = verdicts.pop() or "tie"
        return scored({"win": 1, "tie": 0.5, "loss": 0}[label], f"With the candidate as B: {second.reason}", label)


def _unless_failed(answer: Preference | BaseException) -> Preference:
    if isinstance(answer, BaseException):
        raise answer
    return answer
