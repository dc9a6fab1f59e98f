from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BaseModel

from benchwright.benchmark.case import Case
from benchwright.criteria.answers import Answered
from benchwright.criteria.base import Subject
from benchwright.criteria.judged import Judged
from benchwright.models.structured import not_blank
from benchwright.results import Result, scored

CREDIT = {"correct": 1, "mostly_correct": 0.7, "partly_correct": 0.3, "incorrect": 0}


class Grade(BaseModel):
    reason: Annotated[str, AfterValidator(not_blank)]
    verdict: Literal["correct", "mostly_correct", "partly_correct", "incorrect"]


class GoldenAnswer(Judged, Answered):
    """A judge decides whether the response means what the expected response does, with partial credit."""

    revision: ClassVar[int] = 2
    reads_keys: ClassVar[tuple[str, ...]] = ("query", "history", "expected_response")
    prompt_file: ClassVar[Path] = Path(__file__).parent / "prompts" / "golden_answer.txt"

    def required_keys(self) -> tuple[str, ...]:
        return ("expected_response",)

    def material(self, case: Case, outputs: dict[str, Any]) -> dict[str, Any]:
        answers = self.answers(case)
        return {
            "conversation": self.key(case, "history"),
            "question": self.key(case, "query") or case.inputs,
            **({"acceptable": answers} if len(answers) > 1 else {"expected": answers[0]}),
            "response": self.output(outputs, "response"),
        }

    async def score(self, subject: Subject) -> Result:
        if not self.output(subject.outputs, "response").strip():
            return scored(0, "The response is empty.", "incorrect")
        grade = await self.ask(subject, Grade)
        return scored(CREDIT[grade.verdict], grade.reason, grade.verdict)
