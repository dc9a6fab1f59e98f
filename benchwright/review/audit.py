"""Checking the judges and rubrics of one run."""

import asyncio
import random
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, create_model

from benchwright.analysis.calibration import Calibration, calibrations, judge_disagrees
from benchwright.analysis.comparison import Comparison
from benchwright.analysis.findings import Finding, length_bias, saturated
from benchwright.criteria.judged import PROMPTS, read_prompt, to_judge
from benchwright.criteria.rubric import one_of
from benchwright.errors import CaseFailed
from benchwright.models.calls import Trace, Usage
from benchwright.models.chat import ChatModel
from benchwright.models.structured import not_blank
from benchwright.store.run import RubricRecord
from benchwright.store.scores import SCORED
from benchwright.store.stored_run import StoredRun
from benchwright.text import clip, count


class Audit(BaseModel):
    run: str
    findings: list[Finding]
    people: dict[str, Calibration]
    """By criterion, for those that `review --sample` has drawn from."""
    reasons_checked: dict[str, int] = {}
    unfinished: str | None = None
    usage: Usage = Field(default_factory=Usage)


class Reading(BaseModel):
    reason: Annotated[str, AfterValidator(not_blank)]
    level: str


def audit(stored: StoredRun, comparisons: list[Comparison]) -> Audit:
    """All that takes no model."""
    people = calibrations(stored)
    of_changes = [finding for comparison in comparisons for finding in comparison.findings]
    findings = [finding for finding in of_changes if finding.kind not in ("length_bias", "saturated")]
    findings += length_bias(stored) + saturated(stored)
    findings += [finding for name, found in people.items() for finding in judge_disagrees(name, found)]
    return Audit(run=stored.run.id, findings=findings, people=people)


async def check_reasons(
    found: Audit, stored: StoredRun, name: str, rubric: RubricRecord, model: ChatModel, most: int
) -> None:
    """A second judge, shown only the rubric and a reason, says which level that describes."""
    scores = stored.scores
    judged = (scores.automatic_status[:, 0, scores.criteria.index(name)] == SCORED).nonzero()[0].tolist()
    chosen = [scores.case_ids[row] for row in random.Random(0).sample(judged, min(most, len(judged)))]
    instructions = f"{read_prompt(PROMPTS / 'reading.txt')}\n\n{rubric.text}"
    shape = create_model("Reading", __base__=Reading, level=(one_of(rubric.levels), ...))

    async def read(case_id: str, level: str, reason: str) -> tuple[int, str, str] | CaseFailed:
        try:
            reading = await model.ask(to_judge(instructions, {"assessment": reason}), shape, Trace(name), 1)
        except CaseFailed as failure:
            return failure
        distance = abs(rubric.levels.index(level) - rubric.levels.index(reading.level))
        return (
            distance,
            case_id,
            f'{case_id} got {level}, and its reason reads as {reading.level}: "{clip(reason, 200)}"',
        )

    async with asyncio.TaskGroup() as group:
        asked = [
            group.create_task(read(attempt.case.id, result.label, result.reason))
            for attempt in stored.automatic(chosen)
            # An empty response gets its level from no judge.
            if attempt.repetition == 1 and (result := attempt.results[name]).label
            if any(span["step"] == name for span in attempt.trace)
        ]
    readings = [reading for task in asked if isinstance(reading := task.result(), tuple)]
    found.reasons_checked[name] = len(readings)
    if failures := [failure for task in asked if isinstance(failure := task.result(), CaseFailed)]:
        found.unfinished = f"{count(len(failures), 'reason')} of {name} could not be checked. {failures[0]}"
    if apart := sorted((reading for reading in readings if reading[0]), key=lambda reading: -reading[0]):
        found.findings.append(
            Finding(
                kind="reason_mismatch",
                criteria=[name],
                message=f"In {len(apart):,} of {count(len(readings), 'case')}, the reason that {name} gave describes "
                f"another level than its score. {apart[0][2]}",
                advice="If the reasons are right, the levels reward something that you do not want. Reword them.",
                cases=[case_id for _, case_id, _ in apart],
            )
        )
