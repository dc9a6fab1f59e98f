"""Whether the candidate is better than the baseline."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, Field

from benchwright.analysis import findings as audit
from benchwright.analysis.findings import Finding
from benchwright.analysis.moved import MovedCase, MovedSlice, moved_cases, moved_slices
from benchwright.analysis.overall import Overall, overall_change
from benchwright.analysis.pairing import PAIRWISE, Changes, Paired, Pairing
from benchwright.analysis.sensitivity import Sensitivity, sensitivity
from benchwright.analysis.statistics import ALPHA, NOISE, estimate_difference, holm
from benchwright.analysis.summary import with_summary
from benchwright.store.scores import PENDING
from benchwright.store.stored_run import StoredRun
from benchwright.text import count

Verdict = Literal["improved", "regressed", "no_clear_change"]
Tested = tuple[str, Literal["score", "share_scored"]]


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
    detectable: Sensitivity | None = None
    slices: list[MovedSlice] = []
    worst_cases: list[MovedCase] = []
    best_cases: list[MovedCase] = []


class Preferences(BaseModel):
    run: str
    """`show` takes it, for the judge's reasons and traces."""
    wins: int
    ties: int
    losses: int
    flips: int
    """The ties in which the judge's verdict changed with the order."""
    errors: int
    mean: float | None
    """The candidate's share, with a tie as half."""
    low: float | None
    high: float | None


class Comparison(BaseModel):
    baseline: str
    candidate: str
    verdict: Verdict | Literal["mixed"]
    provisional: bool
    criteria: dict[str, CriterionChange]
    overall: Overall | None
    pairwise: Preferences | None = Field(default=None, exclude_if=lambda value: value is None)
    findings: list[Finding]
    baseline_target: str
    baseline_file: str | None
    baseline_awaits: str | None
    """What to give to `review`, if the baseline has pending results."""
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
    criteria = {
        name: _change(paired, p_values.get((name, "score")), len(tested)) for name, paired in pairing.criteria.items()
    }
    of_scores: dict[str, str] = {name: change.verdict for name, change in criteria.items()}
    findings = _findings(pairing)
    for name, paired in pairing.criteria.items():
        if (share := paired.share_scored) and share.provisional.sum() < 0 and p_values[name, "share_scored"] < ALPHA:
            criteria[name].verdict = "regressed"
            lost = count(int((share.provisional < 0).sum()), "case")
            findings.append(
                Finding(
                    kind="fewer_scored",
                    criteria=[name],
                    message=f"{name} can no longer score {lost}.",
                    advice="See whether the target has stopped answering.",
                )
            )
    findings += audit.opposing_criteria(pairing, of_scores) + audit.weight_sensitive(pairing, of_scores)
    findings += audit.length_bias(pairing.candidate) + audit.saturated(pairing.baseline, pairing.candidate)
    for name, sign, case in moved_cases(pairing):
        (criteria[name].worst_cases if sign < 0 else criteria[name].best_cases).append(case)
    if moved := [name for name, change in criteria.items() if change.better or change.worse]:
        rows_by_value = pairing.candidate.rows_by_value()
        for name in moved:
            criteria[name].slices = moved_slices(pairing.criteria[name], rows_by_value, len(pairing.groups))

    verdicts = {change.verdict for change in criteria.values()} - {"no_clear_change"}
    baseline, candidate = pairing.baseline.run, pairing.candidate.run
    return Comparison(
        baseline=baseline.outputs_from or baseline.id if baseline.stands_in else baseline.id,
        candidate=candidate.id,
        verdict="mixed" if len(verdicts) > 1 else next(iter(verdicts), "no_clear_change"),
        provisional=any(paired.unknown for paired in pairing.criteria.values()),
        criteria=criteria,
        overall=overall_change(pairing),
        pairwise=_preferences(pairing.duel) if pairing.duel else None,
        findings=findings,
        baseline_target=baseline.target,
        baseline_file=pairing.baseline.file,
        baseline_awaits=pairing.baseline.file or baseline.id if PENDING in pairing.baseline.scores.status else None,
        candidate_target=candidate.target,
        rescored_as=baseline.id if baseline.stands_in else None,
        cases=pairing.cases,
        left_out={
            "changed": pairing.changed,
            "only_in_baseline": pairing.only_in_baseline,
            "only_in_candidate": pairing.only_in_candidate,
        },
    )


def _change(paired: Paired, p: float | None, tested: int) -> CriterionChange:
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
        detectable=sensitivity(changes, estimate, tested),
    )


def _findings(pairing: Pairing) -> list[Finding]:
    findings = []
    if others := pairing.other_criteria:
        message = f"Not compared, because the runs do not define them alike: {', '.join(others)}."
        findings.append(Finding(kind="criteria_differ", criteria=others, message=message))
    for name in (name for name in pairing.candidate.run.definitions if name in pairing.criteria):
        before, after = (side.run.definitions[name].answered_by for side in (pairing.baseline, pairing.candidate))
        if before and after and before != after:
            message = (
                f"{name} was judged by {', '.join(before)} in the baseline and by {', '.join(after)} now, "
                "so a change may be the judge's. Name a dated model to pin it."
            )
            findings.append(Finding(kind="judge_changed", criteria=[name], message=message))
    return findings


def _preferences(duel: StoredRun) -> Preferences:
    parts = (batch.column("results").values for batch in duel.batches(["results.list.element.label"]))
    flips = Counter(label for results in parts for label in results.field("label").to_pylist())["flip"]
    summary, score = with_summary(duel).criteria[PAIRWISE], duel.scores.score
    wins, ties = int((score > 0.5).sum()), int((score == 0.5).sum())
    figures = summary.model_dump(include={"errors", "mean", "low", "high"})
    return Preferences(
        run=duel.run.id, wins=wins, ties=ties, losses=summary.scored - wins - ties, flips=flips, **figures
    )
