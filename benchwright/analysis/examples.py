"""A few of a run's results that did not go well, to show beside its figures."""

from typing import Any

import numpy as np
from pydantic import BaseModel

from benchwright.results import Status
from benchwright.store.scores import ERROR, PENDING, SCORED
from benchwright.store.stored_run import StoredRun

PER_KIND = 3


class Example(BaseModel):
    case_id: str
    criterion: str
    status: Status
    score: float | None
    reason: str
    differing_rows: str
    inputs: dict[str, Any]
    outputs: dict[str, Any]


def find_examples(stored: StoredRun) -> list[Example]:
    """The first errors, the lowest scores and the first pending results, each of another case."""
    scores = stored.scores
    chosen: dict[str, tuple[int, str]] = {}
    for kind in (scores.status == ERROR, (scores.status == SCORED) & (scores.score < 1), scores.status == PENDING):
        enough = len(chosen) + PER_KIND
        for case, repetition, criterion in np.argwhere(kind)[np.argsort(scores.score[kind], kind="stable")]:
            if len(chosen) == enough:
                break
            chosen.setdefault(scores.case_ids[case], (repetition + 1, scores.criteria[criterion]))

    examples = {}
    for attempt in stored.attempts(chosen) if chosen else ():
        repetition, name = chosen[attempt.case.id]
        if attempt.repetition == repetition:
            result = attempt.results[name]
            examples[attempt.case.id] = Example(
                case_id=attempt.case.id,
                criterion=name,
                status=result.status,
                score=result.score,
                reason=result.reason,
                differing_rows=result.rows.note if result.rows else "",
                inputs=attempt.case.inputs,
                outputs=stored.run.definitions[name].read_from(attempt.outputs),
            )
    return [examples[case_id] for case_id in chosen]
