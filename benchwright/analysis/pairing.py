"""Two runs side by side, like with like."""

from dataclasses import dataclass
from functools import cached_property
from operator import add

import numpy as np

from benchwright.analysis.statistics import NOISE, Floats, Groups, sign_flip_p
from benchwright.analysis.summary import CaseScores
from benchwright.store.run import Overlap
from benchwright.store.scores import ERROR, PENDING
from benchwright.store.stored_run import StoredRun

PAIRWISE = "pairwise"


@dataclass
class Changes:
    """How one quantity changed in each case."""

    groups: Groups
    provisional: Floats
    """With pending results and errors counted as 0."""
    worst: Floats
    """If those turn out as badly as they can for the candidate."""
    best: Floats

    @cached_property
    def p(self) -> float:
        return sign_flip_p(self.provisional, self.groups)

    def tested(self, changes: Floats) -> tuple[float, float]:
        """The total and the p of `worst` or `best`."""
        return float(changes.sum()), self.p if changes is self.provisional else sign_flip_p(changes, self.groups)


@dataclass
class Paired:
    """One criterion on the cases to which it applies in both runs."""

    case_ids: list[str]
    rows: Groups
    """The cases' rows in the candidate's scores."""
    before: Floats
    after: Floats
    score: Changes
    share_scored: Changes | None
    """Where the criterion applies to other cases than it did: -1 for a case that it can no longer score."""
    unknown: bool
    """Whether any result is pending or an error. The counts below leave out those that are ties."""
    pending: int
    errors: int
    baseline_errors: int


class Pairing:
    def __init__(self, baseline: StoredRun, candidate: StoredRun, duel: StoredRun | None = None) -> None:
        """`duel` holds a judge's comparisons of the two."""
        self.baseline, self.candidate, self.duel = baseline, candidate, duel
        old, new = baseline.scores, candidate.scores
        before, after = baseline.run.definitions, candidate.run.definitions
        shared = [name for name in after if after[name].is_like(before.get(name))]
        read = sorted({key for name in shared for side in (before, after) for key in side[name].metadata})
        was, now = (_contents(side, read) for side in (baseline, candidate))
        if old.case_ids == new.case_ids and was == now:
            in_both = same = np.arange(len(now)).repeat(2).reshape(-1, 2)
        else:
            pairs = [(old.rows[case_id], row) for row, case_id in enumerate(new.case_ids) if case_id in old.rows]
            in_both, same = np.array(pairs), np.array([rows for rows in pairs if was[rows[0]] == now[rows[1]]])
        overlap = baseline.run.overlap if baseline.run.id == candidate.run.baseline else None
        overlap = overlap or Overlap(baseline_cases=len(old.case_ids), shared_ids=len(in_both))
        self.cases = len(same)
        self.changed = overlap.shared_ids - len(same)
        self.only_in_baseline = overlap.baseline_cases - overlap.shared_ids
        self.only_in_candidate = len(new.case_ids) - overlap.shared_ids
        self._old, self._new = np.array(same, np.intp).reshape(-1, 2).T
        self.groups = new.group_numbers
        self._groups, self._ids = self.groups[self._new], np.array(new.case_ids, object)

        self.criteria = {name: self._pair(name) for name in shared}
        self.other_criteria = [name for name in before | after if name not in shared]
        self.weights = {
            name: after[name].weight for name in shared if after[name].weight and self.criteria[name].case_ids
        }
        if duel:
            self.criteria[PAIRWISE] = self._preferences(duel)

    @property
    def mostly_changed(self) -> bool:
        """Where ids come from the inputs, a case that was reworded shows as one that went and one that came."""
        return self.changed + min(self.only_in_baseline, self.only_in_candidate) > self.cases

    def _preferences(self, duel: StoredRun) -> Paired:
        """A win is a change of 1, and a loss one of -1."""
        cases = CaseScores(duel.scores, PAIRWISE)
        case_ids = [duel.scores.case_ids[row] for row in np.flatnonzero(cases.applies)]
        places = np.array([self.candidate.scores.rows[case_id] for case_id in case_ids], np.intp)
        unknown = cases.unknown[cases.applies]
        share = cases.at_least[cases.applies] + unknown / 2
        change = 2 * share - 1
        return Paired(
            case_ids,
            places,
            1 - share,
            share,
            Changes(self.groups[places], change, change - unknown, change + unknown),
            None,
            unknown=bool(unknown.any()),
            pending=0,
            errors=int((cases.status == ERROR).sum()),
            baseline_errors=0,
        )

    def _pair(self, criterion: str) -> Paired:
        old, new = CaseScores(self.baseline.scores, criterion), CaseScores(self.candidate.scores, criterion)
        applied, applies = old.applies[self._old], new.applies[self._new]
        both = applied & applies
        old_rows, new_rows = self._old[both], self._new[both]
        before, after = old.at_least[old_rows], new.at_least[new_rows]
        tied = _tied(old, new, old_rows, new_rows)
        change = after - before
        worst, best = change - (old.unknown[old_rows] - tied), change + (new.unknown[new_rows] - tied)
        either = ~old.exempt[self._old] & ~new.exempt[self._new]
        share = (applies.astype(np.float64) - applied)[either]
        open_cases = best - worst > NOISE
        old_status, new_status = old.status[old_rows][open_cases], new.status[new_rows][open_cases]
        return Paired(
            self._ids[new_rows].tolist(),
            new_rows,
            before,
            after,
            Changes(self._groups[both], change, *((worst, best) if open_cases.any() else (change, change))),
            Changes(self._groups[either], share, share, share) if share.any() else None,
            unknown=bool(old.unknown[old_rows].any() or new.unknown[new_rows].any()),
            pending=int((old_status == PENDING).sum() + (new_status == PENDING).sum()),
            errors=int((new_status == ERROR).sum()),
            baseline_errors=int((old_status == ERROR).sum()),
        )


def _contents(stored: StoredRun, metadata: list[str]) -> list[str]:
    """For each case, what is equal in two runs only if the criteria saw the same case."""
    fingerprints = stored.scores.fingerprints
    return list(map(add, fingerprints, stored.metadata(metadata))) if metadata else fingerprints


def _tied(old: CaseScores, new: CaseScores, old_rows: Groups, new_rows: Groups) -> Floats:
    """For each case, the weight of the pending outputs that both runs gave: however reviewed, they cancel out."""
    tied = np.zeros(len(old_rows))
    pairs = np.flatnonzero((old.unknown[old_rows] > 0) & (new.unknown[new_rows] > 0))
    rows, others = old_rows[pairs], new_rows[pairs]
    gave = np.where(old.status[rows] == PENDING, old.evidence[rows], b"")
    gives = np.where(new.status[others] == PENDING, new.evidence[others], b"")
    for output in gave.T:
        times, again = ((side == output[:, None]).sum(axis=1) for side in (gave, gives))
        # Each of an output's repetitions adds its part.
        tied[pairs] += (output != b"") * np.minimum(times / old.counted[rows], again / new.counted[others]) / times
    return tied
