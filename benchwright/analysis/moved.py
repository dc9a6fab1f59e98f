"""Where a change sits: the cases that moved most, and the slices that moved unlike the rest."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import BaseModel

from benchwright.analysis.pairing import PAIRWISE, Changes, Paired, Pairing
from benchwright.analysis.statistics import ALPHA, NOISE, Groups
from benchwright.results import Attempt, Status, trace_id
from benchwright.store.stored_run import StoredRun

MOVED_CASES = 5
MOVED_SLICES = 3


class Side(BaseModel):
    score: float
    status: Status
    reason: str
    differing_rows: str
    """Apart from the reason, since they may have to expire and so go into no artifact."""
    outputs: dict[str, Any]
    """Those that the criterion reads."""
    run: str
    repetition: int
    trace_id: str


class MovedCase(BaseModel):
    case_id: str
    inputs: dict[str, Any]
    baseline: Side
    candidate: Side


class MovedSlice(BaseModel):
    key: str
    value: str
    cases: int
    difference: float
    elsewhere: float


def moved_cases(pairing: Pairing) -> Iterator[tuple[str, int, MovedCase]]:
    """Each with its criterion, and -1 if it got worse or 1 if better."""
    chosen = [
        (name, sign, pair)
        for name, paired in pairing.criteria.items()
        for sign in (-1, 1)
        for pair in _most_moved(paired.score, sign)
    ]
    return describe_moves(pairing, chosen)


def describe_moves(pairing: Pairing, chosen: list[tuple[str, int, int]]) -> Iterator[tuple[str, int, MovedCase]]:
    """Of each criterion, direction and place among that criterion's pairs."""
    ids = {pairing.criteria[name].case_ids[pair] for name, _, pair in chosen}
    old, new, duels = (_by_case(stored, ids) for stored in (pairing.baseline, pairing.candidate, pairing.duel))
    for name, sign, pair in chosen:
        paired = pairing.criteria[name]
        case_id = paired.case_ids[pair]
        if name == PAIRWISE and pairing.duel:
            after = _side(pairing.duel, duels[case_id], name, paired.after[pair], sign)
            before = after.model_copy(update={"score": paired.before[pair], "reason": ""})
            before.outputs, after.outputs = ({"response": after.outputs[of]} for of in ("baseline", "candidate"))
        else:
            before = _side(pairing.baseline, old[case_id], name, paired.before[pair], -sign)
            after = _side(pairing.candidate, new[case_id], name, paired.after[pair], sign)
        yield (
            name,
            sign,
            MovedCase(case_id=case_id, inputs=new[case_id][0].case.inputs, baseline=before, candidate=after),
        )


def moved_slices(paired: Paired, rows_by_value: dict[str, dict[str, Groups]], cases: int) -> list[MovedSlice]:
    """Those that differ from the other cases by more than chance explains, allowing for how many were looked at."""
    changes, groups = paired.score.provisional, paired.score.groups
    if not len(changes) or (spread := changes.std()) < NOISE:
        return []
    looked_at, found = sum(len(values) - 1 for values in rows_by_value.values()), []
    sizes, total = np.bincount(groups), changes.sum()
    pair_at = np.full(cases, -1)
    pair_at[paired.rows] = np.arange(len(changes))
    all_groups = np.count_nonzero(sizes)
    for key, values in rows_by_value.items():
        for value, rows in values.items():
            inside = (pairs := pair_at[rows])[pairs >= 0]
            touched, members = np.unique(groups[inside], return_counts=True)
            if len(inside) == len(changes) or len(touched) < 3:
                continue
            here = float(changes[inside].mean())
            elsewhere = float(total - changes[inside].sum()) / (len(changes) - len(inside))
            others = all_groups - np.count_nonzero(members == sizes[touched])
            distance = abs(here - elsewhere) / spread / math.sqrt(1 / len(touched) + 1 / others)
            if abs(here) > abs(elsewhere) - NOISE and math.erfc(distance / math.sqrt(2)) < ALPHA / looked_at:
                moved = MovedSlice(key=key, value=value, cases=len(inside), difference=here, elsewhere=elsewhere)
                found.append((distance, moved))
    return [moved for _, moved in sorted(found, key=lambda pair: -pair[0])[:MOVED_SLICES]]


def _most_moved(changes: Changes, sign: int) -> list[int]:
    """At most one case of a group, since its other phrasings would tell the same story."""
    moves = changes.provisional * sign
    first_of_group: dict[int, int] = {}
    for pair in np.argsort(-moves, kind="stable"):
        if moves[pair] <= NOISE or len(first_of_group) == MOVED_CASES:
            break
        first_of_group.setdefault(changes.groups[pair], int(pair))
    return list(first_of_group.values())


def _by_case(stored: StoredRun | None, ids: set[str]) -> dict[str, list[Attempt]]:
    found: dict[str, list[Attempt]] = {}
    for attempt in stored.attempts(ids) if stored and ids else ():
        found.setdefault(attempt.case.id, []).append(attempt)
    return found


def _side(stored: StoredRun, attempts: list[Attempt], criterion: str, score: float, sign: int) -> Side:
    """Shows the repetition that went furthest in the case's direction."""
    telling = max(attempts, key=lambda attempt: sign * (attempt.results[criterion].score or 0))
    result = telling.results[criterion]
    return Side(
        score=score,
        status=result.status,
        reason=result.reason,
        differing_rows=result.rows.note if result.rows else "",
        outputs=stored.run.definitions[criterion].read_from(telling.outputs),
        run=stored.run.id,
        repetition=telling.repetition,
        trace_id=trace_id(stored.run.id, telling.case.id, telling.repetition),
    )
