"""A run's scores for each value of a metadata key, and for each group of phrasings."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel

from benchwright.analysis.summary import AGREEMENTS, CaseScores, agreement, summary_of
from benchwright.store.run import CriterionSummary
from benchwright.store.stored_run import StoredRun


class Slice(BaseModel):
    value: str
    cases: int
    criteria: dict[str, CriterionSummary]


class Group(BaseModel):
    criterion: str
    phrasings: Literal["agree", "disagree", "undecided"]
    scores: dict[str, float | None]
    """By case id. None while a result is pending or an error."""


def find_slices(stored: StoredRun, keys: Sequence[str] = ()) -> dict[str, list[Slice]]:
    """Without keys, by each metadata key that has a few values."""
    scores, groups = stored.scores, stored.scores.group_numbers
    slices: dict[str, list[Slice]] = {}
    for key, rows_by_value in stored.rows_by_value(keys).items():
        slices[key] = [
            Slice(
                value=value,
                cases=len(rows),
                criteria={name: summary_of(CaseScores(scores, name, rows), groups[rows]) for name in scores.criteria},
            )
            for value, rows in rows_by_value.items()
        ]
    return slices


def find_groups(stored: StoredRun) -> list[Group]:
    """Those with several phrasings, the ones that disagree first."""
    scores, groups = stored.scores, stored.scores.group_numbers
    found = []
    for name in scores.criteria:
        cases = CaseScores(scores, name)
        agreed = agreement(cases, groups)
        members: dict[int, dict[str, float | None]] = {}
        for row in np.flatnonzero(cases.applies & (agreed[groups] >= 0)):
            score = None if cases.unknown[row] else float(cases.at_least[row])
            members.setdefault(groups[row], {})[scores.case_ids[row]] = score
        found += [Group(criterion=name, phrasings=AGREEMENTS[agreed[at]], scores=of) for at, of in members.items()]
    return sorted(found, key=lambda group: -AGREEMENTS.index(group.phrasings))
