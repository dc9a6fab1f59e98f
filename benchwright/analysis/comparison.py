"""Whether the candidate is better than the baseline."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from benchwright.analysis.pairing import Changes, Paired, Pairing
from benchwright.analysis.statistics import ALPHA, NOISE, estimate_difference, holm
from benchwright.results import Attempt, Status
from benchwright.store.run import CriterionDefinition
from benchwright.store.stored_run import StoredRun
from benchwright.text import count

MOVED_CASES = 5

Verdict = Literal["improved", "regressed", "no_clear_change"]
Tested = tuple[str, Literal["score", "share_scored"]]


class Side(BaseModel):
    score: float
    status: Status
    reason: str
    differing_rows: str
    """Apart from the reason, since they may have to expire and so go into no artifact."""
    outputs: dict[str, Any]
    """Those that the criterion reads."""


class MovedCase(BaseModel):
    case_id: str
    inputs: dict[str, Any]
    baseline: Side
    candidate: Side


class CriterionChange(BaseModel):
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    standard_error: float | None = None
    p: float | None = None
    """Corrected for the number of criteria."""
    verdict: Verdict = "no_clear_change"
    better: int = 0
    worse: int = 0
    baseline_mean: float | None = None
    candidate_mean: float | None = None
    cases: int = 0
    groups: int = 0
    worst_cases: list[MovedCase] = []
    best_cases: list[MovedCase] = []


class Finding(BaseModel):
    kind: str
    criteria: list[str]
    message: str


class Comparison(BaseModel):
    baseline: str
    candidate: str
    verdict: Verdict | Literal["mixed"]
    provisional: bool
    criteria: dict[str, CriterionChange]
    findings: list[Finding]
    baseline_target: str
    candidate_target: str
    rescored_as: str | None
    """The run that holds the baseline's outputs, scored again because a criterion changed."""
    cases: int
    left_out: dict[str, int]


def tests(pairing: Pairing) -> dict[Tested, Changes]:
    """Everything that is tested for a significant change, and so shares one allowance for false alarms."""
    found: dict[Tested, Changes] = {}
    for name, paired in pairing.criteria.items():
        if paired.case_ids:
            found[name, "score"] = paired.score
        if paired.share_scored:
            found[name, "share_scored"] = paired.share_scored
    return found


def compare(pairing: Pairing) -> Comparison:
    tested = tests(pairing)
    p_values = dict(zip(tested, holm([changes.p for changes in tested.values()]), strict=True))
    criteria = {name: _change(paired, p_values.get((name, "score"))) for name, paired in pairing.criteria.items()}
    findings = _findings(pairing)
    for name, paired in pairing.criteria.items():
        if (share := paired.share_scored) and share.provisional.sum() < 0 and p_values[name, "share_scored"] < ALPHA:
            criteria[name].verdict = "regressed"
            lost = count(int((share.provisional < 0).sum()), "case")
            findings.append(
                Finding(kind="fewer_scored", criteria=[name], message=f"{name} can no longer score {lost}.")
            )
    _add_moved_cases(criteria, pairing)

    verdicts = {change.verdict for change in criteria.values()} - {"no_clear_change"}
    baseline, candidate = pairing.baseline.run, pairing.candidate.run
    return Comparison(
        baseline=baseline.outputs_from or baseline.id if baseline.stands_in else baseline.id,
        candidate=candidate.id,
        verdict="mixed" if len(verdicts) > 1 else next(iter(verdicts), "no_clear_change"),
        provisional=any(paired.unknown for paired in pairing.criteria.values()),
        criteria=criteria,
        findings=findings,
        baseline_target=baseline.target,
        candidate_target=candidate.target,
        rescored_as=baseline.id if baseline.stands_in else None,
        cases=pairing.cases,
        left_out={
            "changed": pairing.changed,
            "only_in_baseline": pairing.only_in_baseline,
            "only_in_candidate": pairing.only_in_candidate,
        },
    )


def _change(paired: Paired, p: float | None) -> CriterionChange:
    if p is None:
        return CriterionChange()
    changes = paired.score.provisional
    estimate = estimate_difference(changes, paired.score.groups)
    return CriterionChange(
        difference=estimate.value,
        low=estimate.low,
        high=estimate.high,
        standard_error=estimate.standard_error,
        p=p,
        verdict="no_clear_change" if p >= ALPHA else "improved" if estimate.value > 0 else "regressed",
        better=int((changes > NOISE).sum()),
        worse=int((changes < -NOISE).sum()),
        baseline_mean=float(paired.before.mean()),
        candidate_mean=float(paired.after.mean()),
        cases=len(changes),
        groups=estimate.groups,
    )


def _findings(pairing: Pairing) -> list[Finding]:
    findings = []
    if others := pairing.other_criteria:
        message = f"Not compared, because the runs do not define them alike: {', '.join(others)}."
        findings.append(Finding(kind="criteria_differ", criteria=others, message=message))
    for name in pairing.criteria:
        before, after = (side.run.definitions[name].answered_by for side in (pairing.baseline, pairing.candidate))
        if before and after and before != after:
            message = (
                f"{name} was judged by {', '.join(before)} in the baseline and by {', '.join(after)} now, "
                "so a change may be the judge's. Name a dated model to pin it."
            )
            findings.append(Finding(kind="judge_changed", criteria=[name], message=message))
    return findings


def _add_moved_cases(criteria: dict[str, CriterionChange], pairing: Pairing) -> None:
    chosen = {
        (name, sign): _most_moved(paired.score, sign) for name, paired in pairing.criteria.items() for sign in (-1, 1)
    }
    ids = {pairing.criteria[name].case_ids[pair] for (name, _), pairs in chosen.items() for pair in pairs}
    old, new = _by_case(pairing.baseline, ids), _by_case(pairing.candidate, ids)
    for (name, sign), pairs in chosen.items():
        paired, definition = pairing.criteria[name], pairing.candidate.run.definitions[name]
        for pair in pairs:
            case_id = paired.case_ids[pair]
            moved = MovedCase(
                case_id=case_id,
                inputs=new[case_id][0].case.inputs,
                baseline=_side(old[case_id], name, definition, paired.before[pair], -sign),
                candidate=_side(new[case_id], name, definition, paired.after[pair], sign),
            )
            (criteria[name].worst_cases if sign < 0 else criteria[name].best_cases).append(moved)


def _most_moved(changes: Changes, sign: int) -> list[int]:
    """At most one case of a group, since its other phrasings would tell the same story."""
    moves = changes.provisional * sign
    first_of_group: dict[int, int] = {}
    for pair in np.argsort(-moves, kind="stable"):
        if moves[pair] <= NOISE or len(first_of_group) == MOVED_CASES:
            break
        first_of_group.setdefault(changes.groups[pair], int(pair))
    return list(first_of_group.values())


def _by_case(stored: StoredRun, ids: set[str]) -> dict[str, list[Attempt]]:
    found: dict[str, list[Attempt]] = {}
    for attempt in stored.attempts(ids) if ids else ():
        found.setdefault(attempt.case.id, []).append(attempt)
    return found


def _side(attempts: list[Attempt], criterion: str, definition: CriterionDefinition, score: float, sign: int) -> Side:
    """Shows the repetition that went furthest in the case's direction."""
    telling = max(attempts, key=lambda attempt: sign * (attempt.results[criterion].score or 0))
    result = telling.results[criterion]
    return Side(
        score=score,
        status=result.status,
        reason=result.reason,
        differing_rows=result.rows.note if result.rows else "",
        outputs=definition.read_from(telling.outputs),
    )
