"""Intervals and tests in which a group of cases counts as one piece of evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Groups = NDArray[np.intp]
"""For each case, its group's number."""

ALPHA = 0.05
NOISE = 1e-9
"""Differences smaller than this come from adding floats."""
_EXACT_GROUPS = 300
_MID_P_GROUPS = 20
"""From so many changed groups on, a total equal to the real one counts half. Counted whole, it costs much power."""
_GRID = 840
"""Divisible by 1 to 8 and by 10, so that the usual scores and group sizes lose nothing on the grid."""


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    standard_error: float | None
    groups: int


def special() -> Any:
    """scipy.special, which takes longer to import than a run takes to show."""
    import scipy.special

    return scipy.special


def estimate_mean(scores: Floats, groups: Groups) -> Estimate:
    """An exact binomial interval on the effective number of cases, which holds near 0 and 1 and on few cases."""
    mean, sizes, error = float(scores.mean()), _sizes(groups), _clustered_error(scores, groups)
    if error is None or scores.std() < NOISE:
        effective = sizes.sum() ** 2 / (sizes**2).sum()
    else:
        design_effect = error**2 / (scores.var(ddof=1) / len(scores))
        few_groups = (_t(len(scores)) / _t(len(sizes))) ** 2
        effective = max(1, len(scores) / max(1, design_effect) * few_groups)
    good, bad = effective * mean, effective * (1 - mean)
    low = special().betaincinv(good, bad + 1, ALPHA / 2) if good > NOISE else 0
    high = special().betaincinv(good + 1, bad, 1 - ALPHA / 2) if bad > NOISE else 1
    return Estimate(mean, float(low), float(high), error, len(sizes))


def estimate_difference(differences: Floats, groups: Groups) -> Estimate:
    mean, number, error = float(differences.mean()), len(_sizes(groups)), _clustered_error(differences, groups)
    if error is not None and error > NOISE:
        # Where few groups moved, their spread is a poor guide. One more is reckoned in, that moved as a whole.
        sizes = _sizes(groups)
        reach = _t(number) * math.hypot(error, usual_step(differences) * (sizes**2).sum() / len(differences) ** 2)
        low, high = mean - reach, mean + reach
    else:
        # All groups agree, which is no proof that others would: this share of them could have gone unseen.
        unseen = 1 - (ALPHA / 2) ** (1 / number)
        low, high = mean - unseen * (mean + 1), mean + unseen * (1 - mean)
    return Estimate(mean, max(-1.0, low), min(1.0, high), error, number)


def usual_step(differences: Floats) -> float:
    """By how much a case moves if it does: 1 where a pass becomes a failure."""
    moved = np.abs(differences).sum()
    return float((differences**2).sum() / moved) if moved > NOISE else 1.0


def sign_flip_p(differences: Floats, groups: Groups) -> float:
    """Two-sided: how often so large a total comes about when each group's change is given a sign at random."""
    totals = np.bincount(groups, differences)
    totals = totals[np.abs(totals) > NOISE]
    if not len(totals):
        return 1.0
    if len(totals) > _EXACT_GROUPS:
        return math.erfc(abs(totals.sum()) / math.sqrt(2 * (totals**2).sum()))
    steps = np.maximum(1, np.rint(np.abs(totals) / np.abs(totals).max() * _GRID)).astype(np.int64)
    steps //= np.gcd.reduce(steps)
    # The chance of each sum that the groups on the smaller side could have, up to the sum that they do have.
    chances = np.zeros(min(steps[totals > 0].sum(), steps[totals < 0].sum()) + 1)
    chances[0] = 1
    for step in steps:
        chances[step:] = chances[step:] + chances[:-step]
        chances /= 2
    return min(1.0, float(2 * chances.sum() - chances[-1] * (len(totals) >= _MID_P_GROUPS)))


def rank_correlation(one: Floats, other: Floats, groups: int) -> tuple[float, float]:
    """Spearman's, with its two-sided p on so many independent groups. scipy.stats takes half a second to import."""
    if min(np.ptp(one), np.ptp(other)) < NOISE:
        return 0.0, 1.0
    correlation = float(np.corrcoef(_ranks(one), _ranks(other))[0, 1])
    t = abs(correlation) * math.sqrt((groups - 2) / max(NOISE, 1 - correlation**2))
    return correlation, 2 * float(special().stdtr(groups - 2, -t))


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values that allow for looking at all of them at once."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def _ranks(values: Floats) -> Floats:
    _, places, ties = np.unique(values.round(9), return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(ties) - ties / 2)[places], np.float64)


def _sizes(groups: Groups) -> NDArray[np.intp]:
    sizes = np.bincount(groups)
    return sizes[sizes > 0]


def _clustered_error(values: Floats, groups: Groups) -> float | None:
    if (number := len(_sizes(groups))) < 2:
        return None
    residuals = np.bincount(groups, values - values.mean())
    return math.sqrt(number / (number - 1) * (residuals**2).sum()) / len(values)


def _t(samples: int) -> float:
    return float(special().stdtrit(samples - 1, 1 - ALPHA / 2))
