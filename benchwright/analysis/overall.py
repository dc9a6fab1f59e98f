"""The change in the weighted score of all criteria."""

import numpy as np
from pydantic import BaseModel

from benchwright.analysis.pairing import Pairing
from benchwright.analysis.statistics import estimate_difference


class Overall(BaseModel):
    """It has no verdict, and no gate reads it: criteria that move apart cancel out in it."""

    baseline_mean: float
    candidate_mean: float
    difference: float
    low: float
    high: float


def overall_change(pairing: Pairing) -> Overall | None:
    if not (total := sum(pairing.weights.values())):
        return None
    before = after = 0.0
    sway, counted = np.zeros(len(pairing.groups)), np.zeros(len(pairing.groups), bool)
    for name, weight in pairing.weights.items():
        paired, share = pairing.criteria[name], weight / total
        before, after = before + share * paired.before.mean(), after + share * paired.after.mean()
        # A criterion that applies to fewer cases gives each of them more sway.
        sway[paired.rows] += share * (paired.score.provisional - paired.score.provisional.mean()) / len(paired.rows)
        counted[paired.rows] = True
    found = estimate_difference(after - before + sway[counted] * counted.sum(), pairing.groups[counted])
    return Overall(
        baseline_mean=before, candidate_mean=after, difference=after - before, low=found.low, high=found.high
    )
