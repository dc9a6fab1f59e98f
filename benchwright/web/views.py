"""What the run page and the comparison page show, for the server and the offline report alike."""

from dataclasses import dataclass

from benchwright.analysis.comparison import Comparison
from benchwright.analysis.listing import Movement, Selection, listed_rows
from benchwright.analysis.moved import MovedCase, describe_moves
from benchwright.analysis.outcome import Outcome, weigh_and_pair
from benchwright.analysis.pairing import Pairing
from benchwright.results import Attempt, Result
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.web.paging import Paging

PAGE_CASES = 25


@dataclass
class Weighed:
    outcome: Outcome
    movement: Movement

    @property
    def comparison(self) -> Comparison:
        return self.outcome.comparisons[0]

    @property
    def pairing(self) -> Pairing:
        return self.movement.pairing


@dataclass
class ListedCase:
    attempts: list[Attempt]
    criteria: list[str]

    @property
    def telling(self) -> tuple[Attempt, str, Result]:
        """The result that went least well."""
        results = [(attempt, name, attempt.results[name]) for attempt in self.attempts for name in self.criteria]
        standing = {"error": -1, "pending": 0.999, "skipped": 2}
        return min(results, key=lambda one: standing.get(one[2].status, one[2].score or 0))


def weigh(baseline: StoredRun, candidate: StoredRun, store: Store) -> Weighed:
    outcome, pairing = weigh_and_pair(baseline, candidate, store)
    return Weighed(outcome, Movement(pairing))


def run_cases(
    stored: StoredRun, asked: Selection, page: int, size: int = PAGE_CASES
) -> tuple[Paging, list[ListedCase]]:
    rows, scores = listed_rows(stored, asked), stored.scores
    paging, criteria = Paging(len(rows), page, size), [asked.criterion] if asked.criterion else scores.criteria
    found = {scores.case_ids[row]: ListedCase([], criteria) for row in rows[paging.rows]}
    for attempt in stored.attempts(found):
        found[attempt.case.id].attempts.append(attempt)
    return paging, list(found.values())


def moved_cases(
    weighed: Weighed, asked: Selection, page: int, size: int = PAGE_CASES
) -> tuple[Paging, list[tuple[str, MovedCase, dict[str, float]]]]:
    """Each with the criterion for which it is listed, and all its changes."""
    movement = weighed.movement
    paging = Paging(len(rows := movement.listed_rows(asked)), page, size)
    described = describe_moves(weighed.pairing, [movement.telling(row, asked) for row in rows[paging.rows]])
    return paging, [
        (name, case, movement.of(row)) for row, (name, _, case) in zip(rows[paging.rows], described, strict=True)
    ]
