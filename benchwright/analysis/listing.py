"""Which cases of a run or of a comparison a person asks to see, and in which order."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from benchwright.analysis.pairing import Pairing
from benchwright.analysis.statistics import NOISE, Floats, Groups
from benchwright.errors import UserError, suggest
from benchwright.store.scores import ERROR, PENDING, SCORED, SKIPPED
from benchwright.store.stored_run import StoredRun
from benchwright.text import nfc


class Selection(BaseModel):
    criterion: str = ""
    status: Literal["", "short", "full", "scored", "pending", "error", "skipped", "reviewed"] = ""
    """Of any of the case's results. `short` is scored below 1, and `full` is scored 1."""
    where: str = ""
    """KEY=VALUE."""
    q: str = ""
    """A part of the id, or another KEY=VALUE."""
    order: Literal["lowest", "benchmark"] = "lowest"
    moved: Literal["either", "worse", "better", "neither", "any"] = "either"


def listed_rows(stored: StoredRun, asked: Selection) -> Groups:
    """Rows of its scores. The lowest are errors, then low scores, then what is pending."""
    scores, columns = stored.scores, _columns(stored.scores.criteria, asked)
    rows = np.flatnonzero(_selected(stored, asked, columns))
    if asked.order == "benchmark":
        return rows
    status, score = scores.status[rows][..., columns], scores.score[rows][..., columns]
    standing = np.select([status == ERROR, status == PENDING, status == SKIPPED], [-1, 0.999, 1], score)
    ordered: Groups = rows[np.argsort(standing.mean(axis=(1, 2)), kind="stable")]
    return ordered


class Movement:
    """How each of the candidate's cases changed under each criterion. NaN where it was not compared."""

    def __init__(self, pairing: Pairing) -> None:
        self.pairing, self.criteria = pairing, list(pairing.criteria)
        self.changes: Floats = np.full((len(pairing.candidate.scores.case_ids), len(self.criteria)), np.nan)
        for column, paired in enumerate(pairing.criteria.values()):
            self.changes[paired.rows, column] = paired.score.provisional

    def listed_rows(self, asked: Selection) -> Groups:
        """Those that fell furthest first, and then those that rose most."""
        changes, candidate = self.changes[:, _columns(self.criteria, asked)], self.pairing.candidate
        known = np.nan_to_num(changes)
        fall, rise = -known.min(axis=1), known.max(axis=1)
        worse, better = fall > NOISE, rise > NOISE
        moved = {"either": worse | better, "worse": worse, "better": better, "neither": ~worse & ~better}
        own = candidate.scores.criteria
        columns = [own.index(asked.criterion)] if asked.criterion in own else list(range(len(own)))
        compared = ~np.isnan(changes).all(axis=1)
        rows = np.flatnonzero(compared & moved.get(asked.moved, compared) & _selected(candidate, asked, columns))
        rank = -rise if asked.moved == "better" else np.where(worse, -2 - fall, -rise)
        ordered: Groups = rows[np.argsort(rank[rows], kind="stable")]
        return ordered

    def telling(self, row: int, asked: Selection) -> tuple[str, int, int]:
        """The criterion for which a case is listed, its direction, and its place among that criterion's pairs."""
        columns = _columns(self.criteria, asked)
        changes = self.changes[row, columns]
        sign = -1 if asked.moved != "better" and np.nanmin(changes) < -NOISE else 1
        name = self.criteria[columns[np.nanargmax(sign * changes)]]
        return name, sign, int(np.flatnonzero(self.pairing.criteria[name].rows == row)[0])

    def of(self, row: int) -> dict[str, float]:
        return {name: by for name, by in zip(self.criteria, self.changes[row].tolist(), strict=True) if abs(by) > NOISE}


def _columns(criteria: list[str], asked: Selection) -> list[int]:
    if asked.criterion and asked.criterion not in criteria:
        raise UserError(f'no criterion is named "{asked.criterion}". {suggest(asked.criterion, criteria, "criteria")}')
    return [criteria.index(asked.criterion)] if asked.criterion else list(range(len(criteria)))


def _selected(stored: StoredRun, asked: Selection, columns: list[int]) -> NDArray[np.bool_]:
    scores = stored.scores
    if asked.status == "reviewed":
        fitting = np.zeros(scores.status.shape, bool)
        for place in scores.labels:
            fitting[place] = True
    elif asked.status in ("short", "full"):
        fitting = (scores.status == SCORED) & ((scores.score < 1) == (asked.status == "short"))
    else:
        codes = {"scored": SCORED, "pending": PENDING, "error": ERROR, "skipped": SKIPPED}
        fitting = np.isin(scores.status, [codes[asked.status]] if asked.status else list(codes.values()))
    chosen: NDArray[np.bool_] = np.asarray(fitting[..., columns].any(axis=(1, 2)))
    for text in filter(None, (nfc(asked.where), nfc(asked.q).strip())):
        key, equals, value = (part.strip() for part in text.partition("="))
        if equals and text not in scores.rows:
            values = stored.rows_by_value().get(key)
            chosen &= np.isin(np.arange(len(chosen)), values.get(value, []) if values else stored.rows_with(key, value))
        else:
            chosen &= np.array([text in case_id for case_id in scores.case_ids], bool)
    return chosen
