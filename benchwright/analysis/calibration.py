"""A judge against people, on the results that were drawn at random."""

import math
from collections import Counter
from itertools import takewhile

import numpy as np
from pydantic import BaseModel

from benchwright.analysis.findings import SHOWN_CASES, Finding
from benchwright.analysis.statistics import (
    ALPHA,
    NOISE,
    Estimate,
    Floats,
    Groups,
    estimate_mean,
    special,
)
from benchwright.store.scores import SCORED
from benchwright.store.stored_run import StoredRun

FEWEST_LABELS = 10
MOST_LEVELS = 11
FAIR_KAPPA = 0.6


class Interval(BaseModel):
    mean: float
    low: float
    high: float


class Calibration(BaseModel):
    drawn: int
    labelled: int
    """Whole draws, and one more up to its first case without a label. To pass some over would be to choose."""
    not_random: int
    """Other labels. They count in the run's score, and in nothing here."""
    judge: float
    """The mean of the judge's own verdicts."""
    agreement: float | None = None
    kappa: float | None = None
    confusion: dict[str, dict[str, int]] = {}
    """By what the judge said, and then by what people did."""
    labels_alone: Interval | None = None
    corrected: Interval | None = None
    """The score that people would have given."""
    disagreements: list[str] = []


def calibrations(stored: StoredRun) -> dict[str, Calibration]:
    drawn = {draw.criterion for draw in stored.reviews.draws}
    return {name: _calibration(stored, name) for name in stored.scores.criteria if name in drawn}


def judge_disagrees(name: str, found: Calibration) -> list[Finding]:
    if found.kappa is None or found.kappa >= FAIR_KAPPA or found.labelled < FEWEST_LABELS:
        return []
    return [
        Finding(
            kind="judge_disagrees",
            criteria=[name],
            message=f"{name} agrees with people on {found.agreement:.0%} of the sample (kappa {found.kappa:.2f}).",
            advice="Read these cases, and write what the people went by into the criterion.",
            cases=found.disagreements[:SHOWN_CASES],
        )
    ]


def corrected_mean(people: Floats, judge: Floats, judged: Floats, groups: Groups) -> Interval:
    """Power-tuned prediction-powered inference. `judged` is the judge's word on every case, the labelled ones too.

    The error has two parts: that of labelling only some cases, which the judge shrinks as far as it agrees with
    people, and that of the cases themselves, which no label does.
    """
    labelled, cases = len(people), len(judged)
    trust = float(np.clip(np.cov(people, judge)[0, 1] / judge.var(ddof=1), 0, 1)) if judge.std() > NOISE else 0.0
    mean = float(np.clip(people.mean() + trust * (judged.mean() - judge.mean()), 0, 1))
    # A sample with no disagreement does not prove that there is none, so a few are reckoned in.
    unexplained = max((people - trust * judge).var() * labelled + 1, 3) / (labelled - 2)
    whole: Estimate = estimate_mean(judged, groups)
    clustering = (whole.standard_error or 0) ** 2 * cases / judged.var(ddof=1) if judged.std() > NOISE else 1
    variance = unexplained * (1 / labelled - 1 / cases) + people.var(ddof=1) * max(1, clustering) / cases
    reach = float(special().stdtrit(labelled - 2, 1 - ALPHA / 2)) * math.sqrt(variance)
    return Interval(mean=mean, low=max(0, mean - reach), high=min(1, mean + reach))


def _calibration(stored: StoredRun, name: str) -> Calibration:
    scores, column = stored.scores, stored.scores.criteria.index(name)
    automatic = np.where(scores.automatic_status == SCORED, scores.automatic_score, np.nan)[..., column]
    drawn, sample, begun = set(), dict[int, tuple[int, int, int]](), False
    draws = (draw for draw in stored.reviews.draws if draw.criterion == name)
    for draw in sorted(draws, key=lambda draw: (draw.seed, -len(draw.places))):
        drawn |= {case_id for case_id, _ in draw.places}
        places = [(scores.rows[case_id], repetition - 1, column) for case_id, repetition in draw.places]
        labelled = list(takewhile(scores.labels.__contains__, places))
        # The beginnings of many draws would add up to whichever cases people had chosen to label.
        if len(labelled) < len(places):
            labelled, begun = [] if begun else labelled, True
        for place in (place for place in labelled if not np.isnan(automatic[place[:2]])):
            sample.setdefault(place[0], place)
    judged = ~np.isnan(automatic).all(axis=1)
    means = np.nanmean(automatic[judged], axis=1)
    others = sum(place[2] == column for place in scores.labels) - len(sample)
    found = Calibration(drawn=len(drawn), labelled=len(sample), not_random=others, judge=means.mean())
    if sample:
        people = np.array([scores.score[place] for place in sample.values()])
        judge = np.array([automatic[place[:2]] for place in sample.values()])
        said = _classes(judge, people)
        found.agreement, found.kappa, found.confusion = _agreement(said)
        found.disagreements = [
            scores.case_ids[row] for row, pair in zip(sample, said, strict=True) if pair[0] != pair[1]
        ]
    if len(sample) >= FEWEST_LABELS:
        groups = scores.group_numbers[judged]
        found.labels_alone = corrected_mean(people, np.zeros(len(people)), means, groups)
        found.corrected = corrected_mean(people, judge, means, groups)
    return found


def _classes(judge: Floats, people: Floats) -> list[tuple[str, str]]:
    """Levels where both sides give them, and otherwise Good from 0.5 upwards."""
    by_level = not set(people) <= {0, 1} and len(set(np.round([*judge, *people], 3))) <= MOST_LEVELS

    def name(score: float) -> str:
        return f"{round(score, 3):g}" if by_level else "good" if score >= 0.5 else "bad"

    return [(name(one), name(other)) for one, other in zip(judge, people, strict=True)]


def _agreement(said: list[tuple[str, str]]) -> tuple[float, float | None, dict[str, dict[str, int]]]:
    pairs, (judge, people) = Counter(said), map(Counter, zip(*said, strict=True))
    classes = sorted({*judge, *people}, reverse=True)
    agreed = sum(pairs[name, name] for name in classes) / len(said)
    by_chance = sum(judge[name] * people[name] for name in classes) / len(said) ** 2
    kappa = (agreed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return agreed, kappa, {one: {other: pairs[one, other] for other in classes} for one in classes}
