"""A run's results, summed up by criterion."""

import math
from collections import Counter
from typing import Final

import numpy as np
from numpy.typing import NDArray

from benchwright.analysis.statistics import NOISE, Floats, Groups, estimate_mean
from benchwright.store.run import CriterionSummary, Run, RunStatus
from benchwright.store.scores import ERROR, PENDING, SCORED, SKIPPED, Scores
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun

AGREEMENTS: Final = ("agree", "undecided", "disagree")


class CaseScores:
    """One criterion's results for each case, with the repetitions averaged."""

    def __init__(self, scores: Scores, criterion: str, rows: Groups | slice = slice(None)) -> None:
        column = scores.criteria.index(criterion)
        self.status, self.score = (np.ascontiguousarray(of[rows, :, column]) for of in (scores.status, scores.score))
        self.evidence = scores.evidence[rows, :, column]
        self.counted = (self.status != SKIPPED).sum(axis=1)
        self.applies = self.counted > 0
        self.at_least: Floats = self.score.sum(axis=1) / np.maximum(1, self.counted)
        self.unknown: Floats = (self.counted - (self.status == SCORED).sum(axis=1)) / np.maximum(1, self.counted)
        """By how much the case's score could still rise."""

    @property
    def exempt(self) -> NDArray[np.bool_]:
        """Skipped because of the case itself, whatever the target answered."""
        exempt: NDArray[np.bool_] = ~self.applies
        exempt[exempt] = (self.evidence[exempt] == b"").all(axis=1)
        return exempt


def summarised(run: Run, scores: Scores) -> Run:
    groups = scores.group_numbers
    criteria = {name: summary_of(CaseScores(scores, name), groups) for name in scores.criteria}
    weighed = [
        (run.definitions[name].weight, summary.mean)
        for name, summary in criteria.items()
        if run.definitions[name].weight and summary.at_least is not None
    ]
    known = [(weight, mean) for weight, mean in weighed if mean is not None]
    overall = None
    if known and len(known) == len(weighed):
        overall = sum(weight * mean for weight, mean in known) / sum(weight for weight, _ in known)
    return run.model_copy(update={"criteria": criteria, "overall": overall, "reviewed": len(scores.labels)})


def with_summary(stored: StoredRun) -> Run:
    """As the labels stand now. A run that never came to its end has no summary stored."""
    run, labels = stored.run, len(stored.reviews.labels)
    # Labels are only ever added, so a summary holds while their number does. A file's was made among other labels.
    current = run.labels_seen == labels and not stored.file
    if run.finished_at and (current or not labels or not (run.reviewed or stored.scores.labels)):
        return run.model_copy(update={"labels_seen": labels})
    now = summarised(run, stored.scores)
    if run.finished_at:
        now.status, now.labels_seen = final_status(now), labels
        now.artifacts_outdated |= now.criteria != run.criteria
    return now


def brought_up_to_date(runs: list[Run], store: Store) -> list[Run]:
    """Stores new summaries for those that labels have been given under since."""
    renewed = {run.id: with_summary(store.open(run)) for run in store.labels.outdated(runs)}
    store.save(*renewed.values())
    return [renewed.get(run.id, run) for run in runs]


def final_status(run: Run) -> RunStatus:
    results = sum(summary.scored + summary.pending + summary.errors for summary in run.criteria.values())
    if run.stopped or (results and run.errors / results > run.max_errors):
        return "incomplete"
    return "needs_review" if any(summary.pending for summary in run.criteria.values()) else "completed"


def summary_of(cases: CaseScores, groups: Groups) -> CriterionSummary:
    scored, pending, errors, skipped = (int((cases.status == code).sum()) for code in (SCORED, PENDING, ERROR, SKIPPED))
    tries = (cases.status == SCORED).sum(axis=1)
    mean = pass_k = None
    if scored and not pending:
        mean = estimate_mean(cases.score.sum(axis=1)[tries > 0] / tries[tries > 0], groups[tries > 0])
        if cases.status.shape[1] > 1:
            pass_k = _pass_k(tries, (cases.score == 1).sum(axis=1))
    applies, agreed = cases.applies.any(), agreement(cases, groups)
    repeated = np.where(cases.status == SCORED, cases.score, np.nan)[tries > 1]
    variances = np.nanvar(repeated, axis=1, ddof=1) if len(repeated) else None
    phrasings = {word: int((agreed == code).sum()) for code, word in enumerate(AGREEMENTS)}
    return CriterionSummary(
        mean=mean.value if mean else None,
        low=mean.low if mean else None,
        high=mean.high if mean else None,
        at_least=float(cases.at_least[cases.applies].mean()) if applies else None,
        at_most=float((cases.at_least + cases.unknown)[cases.applies].mean()) if applies else None,
        scored=scored,
        pending=pending,
        errors=errors,
        skipped=skipped,
        pass_k=pass_k,
        spread=None if variances is None else math.sqrt(variances.mean()),
        unsteady=None if variances is None else int((variances > NOISE).sum()),
        phrasings=phrasings if any(phrasings.values()) else None,
    )


def agreement(cases: CaseScores, groups: Groups) -> Groups:
    """For each group, a place in AGREEMENTS, or -1 where it has no two cases to compare."""
    size = groups.max(initial=-1) + 1
    if np.bincount(groups).max(initial=0) < 2:
        return np.full(size, -1)
    known = cases.applies & (cases.unknown == 0)
    lowest, highest = np.ones(size), np.zeros(size)
    np.minimum.at(lowest, groups[known], cases.at_least[known])
    np.maximum.at(highest, groups[known], cases.at_least[known])
    members, decided = (np.bincount(groups[chosen], minlength=size) for chosen in (cases.applies, known))
    return np.select([members < 2, highest - lowest > NOISE, decided < members], [-1, 2, 1], 0)


def _pass_k(tries: Groups, successes: Groups) -> list[float]:
    """For k from 1, the chance that k repetitions of a case all score 1."""
    cases = Counter(zip(tries.tolist(), successes.tolist(), strict=True))
    return [
        sum(number * math.comb(good, k) / math.comb(tried, k) for (tried, good), number in cases.items() if tried >= k)
        / int((tries >= k).sum())
        for k in range(1, int(tries.max()) + 1)
    ]
