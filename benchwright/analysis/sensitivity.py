"""How small a change a benchmark could have detected, and what a smaller one would take."""

import math
from bisect import bisect_left

from pydantic import BaseModel

from benchwright.analysis.statistics import ALPHA, Estimate, Floats, special, usual_step

POWER = 0.8
_MOST_GROUPS = 10**9


class Sensitivity(BaseModel):
    change: float | None
    """The smallest true change that would be called clear four times in five. None if even the largest would not."""
    smaller: float
    more_cases: int
    """How many more, grouped like the present ones, it would take to detect `smaller`."""


def sensitivity(changes: Floats, estimate: Estimate, tests: int) -> Sensitivity:
    step = usual_step(changes)  # A change comes in steps, and brings that much noise with it.
    variance = (estimate.standard_error or 0) ** 2 * estimate.groups
    level = ALPHA / tests

    def detectable(groups: int) -> float:
        if 2.0 ** (1 - groups) >= level:
            return math.inf
        z = float(special().stdtrit(groups - 1, 1 - level / 2) + special().stdtrit(groups - 1, POWER))
        return max(z * math.sqrt(variance / groups), step * z**2 / (groups + z**2)) + step / groups

    change = detectable(estimate.groups)
    smaller = float(f"{min(change, 1) / 2:.1g}")
    groups = bisect_left(range(_MOST_GROUPS), True, lo=estimate.groups, key=lambda n: detectable(n) <= smaller)
    more = math.ceil((groups / estimate.groups - 1) * len(changes))
    return Sensitivity(change=change if change <= 1 else None, smaller=smaller, more_cases=int(float(f"{more:.2g}")))
