"""A run's statuses and scores without its texts: all that statistics need, and small enough to hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self, get_args

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from benchwright.results import Status
from benchwright.store.labels import Label, LabelBook, evidence_of
from benchwright.store.run import Run
from benchwright.tables.arrow import beginnings, floats

SCORED, PENDING, ERROR, SKIPPED = range(4)
_INITIALS = np.array(get_args(Status), "S2")
_HASH_LENGTH = 16

COLUMNS = [
    "case_id",
    "group",
    "fingerprint",
    *(f"results.list.element.{part}" for part in ("status", "score", "evidence")),
]


@dataclass
class Scores:
    """The arrays' axes are case, repetition and criterion."""

    criteria: list[str]
    case_ids: list[str]
    groups: list[str]
    fingerprints: list[str]
    status: NDArray[np.int8]
    score: NDArray[np.float64]
    """0 where there is none."""
    evidence: NDArray[np.bytes_]
    """Empty where there is none."""
    labels: dict[tuple[int, int, int], Label] = field(default_factory=dict)
    """By place in the arrays."""

    def __post_init__(self) -> None:
        self.automatic_status, self.automatic_score = self.status, self.score

    @cached_property
    def rows(self) -> dict[str, int]:
        """By case id."""
        return {case_id: row for row, case_id in enumerate(self.case_ids)}

    @cached_property
    def group_numbers(self) -> NDArray[np.intp]:
        numbers: dict[str, int] = {}
        return np.array([numbers.setdefault(group, len(numbers)) for group in self.groups], np.intp)

    def applies(self, column: int) -> NDArray[np.bool_]:
        return np.not_equal(self.status[..., column], SKIPPED)

    def reviewed(self, run: Run, book: LabelBook) -> Self:
        """Lays people's labels over the automatic results."""
        self.status, self.score, self.labels = self.automatic_status.copy(), self.automatic_score.copy(), {}
        criteria = [definition.fingerprint for definition in run.definitions.values()]
        for row, case in enumerate(self.fingerprints if book.cases else ()):
            for repetition, column in np.ndindex(self.status.shape[1:]) if case in book.cases else ():
                place = row, repetition, column
                evidence = evidence_of(run, repetition + 1, self.evidence[place].decode())
                if label := book.find(case, criteria[column], evidence, self.case_ids[row]):
                    self.status[place], self.score[place], self.labels[place] = SCORED, label.score, label
        return self

    @classmethod
    def of(cls, run: Run, batches: Iterable[pa.RecordBatch]) -> Self:
        cases: dict[str, list[str]] = {"case_id": [], "group": [], "fingerprint": []}
        status, score, evidence = [np.empty(0, np.int8)], [np.empty(0)], [np.empty(0, np.bytes_)]
        for batch in batches:
            for name, values in cases.items():
                values += batch.column(name).to_pylist()
            results = batch.column("results").values
            initials = beginnings(results.field("status"), _INITIALS.itemsize).view(np.uint16)
            status.append((initials[:, None] == _INITIALS.view(np.uint16)).argmax(axis=1).astype(np.int8))
            score.append(floats(results.field("score")))
            evidence.append(beginnings(results.field("evidence"), _HASH_LENGTH))
        shape = (-1, run.repetitions, len(run.definitions))
        ids, groups, fingerprints = (values[:: run.repetitions] for values in cases.values())
        return cls(
            list(run.definitions),
            ids,
            groups,
            fingerprints,
            np.concatenate(status).reshape(shape),
            np.concatenate(score).reshape(shape),
            np.concatenate(evidence).reshape(shape),
        )
