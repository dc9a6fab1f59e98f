"""What people said of results. A label is laid over every run that has the same result, and changes none of them."""

from collections.abc import Container, Iterable
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field
from sqlalchemy import func, select

from benchwright.store import tables
from benchwright.store.database import upsert
from benchwright.store.run import Run
from benchwright.text import to_json

if TYPE_CHECKING:
    from benchwright.store.store import Store


class Label(BaseModel):
    """It is never changed or deleted: a later one on the same result stands in its place."""

    id: str
    case: str
    """The case's fingerprint."""
    criterion: str
    """The criterion's fingerprint."""
    evidence: str
    case_id: str
    score: float | None = Field(ge=0, le=1)
    """None takes the label back."""
    note: str = ""
    by: str
    at: datetime

    @property
    def when(self) -> str:
        return self.at.isoformat(timespec="seconds")


class Draw(BaseModel):
    """Results of one run that were chosen at random, in the order in which they were."""

    id: str
    criterion: str
    """Its name."""
    seed: int
    places: list[tuple[str, int]]
    """Case ids, each with a repetition."""


class Reviews(BaseModel):
    """What a run file carries of people's work."""

    labels: list[Label] = []
    draws: list[Draw] = []


def evidence_of(run: Run, repetition: int, evidence: str | None) -> str:
    """A result that read no output, as when the target failed, has its like in no other run."""
    return evidence or f"{run.id}/{repetition}"


class LabelBook:
    def __init__(self, labels: Iterable[Label]) -> None:
        self.cases: set[str] = set()
        self._labels: dict[tuple[str, str, str], dict[str, Label]] = {}
        for label in sorted(labels, key=lambda label: (label.at, label.id)):
            self.cases.add(label.case)
            twins = self._labels.setdefault((label.case, label.criterion, label.evidence), {})
            twins.pop(label.case_id, None)
            twins[label.case_id] = label

    def taken_back(self, cases: Container[str]) -> list[Label]:
        latest = (label for twins in self._labels.values() for label in twins.values())
        return [label for label in latest if label.score is None and label.case in cases]

    def find(self, case: str, criterion: str, evidence: str, case_id: str) -> Label | None:
        """Where cases with the same content were labelled each, each keeps its own."""
        if twins := self._labels.get((case, criterion, evidence)):
            label = twins.get(case_id) or next(reversed(twins.values()))
            return None if label.score is None else label
        return None


class Labels:
    def __init__(self, store: "Store") -> None:
        self._store = store

    def add(self, run_id: str, reviews: Reviews) -> None:
        """Adding what is there already changes nothing."""
        labels = [{"id": one.id, "criterion": one.criterion, "record": _json(one)} for one in reviews.labels]
        draws = [{"run_id": run_id, "id": one.id, "record": _json(one)} for one in reviews.draws]
        for table, rows in ((tables.labels, labels), (tables.draws, draws)):
            if rows:
                self._store.write(upsert(table), rows)

    def total(self) -> int:
        return sum(number for (number,) in self._store.read(select(func.count()).select_from(tables.labels)))

    def of(self, run: Run) -> Reviews:
        """All the labels that were given under its criteria, in whichever run."""
        labels, draws = tables.labels.c, tables.draws.c
        given = self._store.read(select(labels.record).where(labels.criterion.in_(_criteria(run))))
        drawn = self._store.read(select(draws.record).where(draws.run_id == run.id))
        return Reviews(
            labels=[Label.model_validate_json(record) for (record,) in given],
            draws=[Draw.model_validate_json(record) for (record,) in drawn],
        )

    def tally(self, run: Run) -> tuple[int, int]:
        """How many labels and draws `of` would give. Both only ever grow."""
        labels = self._store.read(select(func.count()).where(tables.labels.c.criterion.in_(_criteria(run))))
        draws = self._store.read(select(func.count()).where(tables.draws.c.run_id == run.id))
        return (labels[0][0], draws[0][0]) if labels else (0, 0)

    def runs_with_draws(self) -> set[str]:
        return {run_id for (run_id,) in self._store.read(select(tables.draws.c.run_id))}

    def outdated(self, runs: Iterable[Run]) -> list[Run]:
        """The finished runs whose summary was made before the last label that may bear on it."""
        criterion = tables.labels.c.criterion
        counts: dict[str, int] = dict(self._store.read(select(criterion, func.count()).group_by(criterion)))
        return [
            run
            for run in runs
            if run.finished_at and run.labels_seen != sum(counts.get(of, 0) for of in _criteria(run))
        ]


def _criteria(run: Run) -> set[str]:
    return {definition.fingerprint for definition in run.definitions.values()}


def _json(record: BaseModel) -> str:
    return to_json(record.model_dump(mode="json"))
