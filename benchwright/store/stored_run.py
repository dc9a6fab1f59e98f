"""Reading a run, wherever its attempts are."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy import Engine

from benchwright.errors import UserError, suggest
from benchwright.results import Attempt
from benchwright.store import runfile
from benchwright.store.journal import Entry, read_entries
from benchwright.store.labels import LabelBook, Reviews, evidence_of
from benchwright.store.result_rows import attach_rows
from benchwright.store.run import Run
from benchwright.store.scores import COLUMNS, Scores
from benchwright.text import as_text, clip, digest

if TYPE_CHECKING:
    from benchwright.benchmark.version import Benchmark

FEW_VALUES = 20


class StoredRun(ABC):
    run: Run
    engine: Engine | None = None
    """The workspace's database, if there is one."""
    file: str | None = None
    """The run file that it was read from, if it is not the workspace's own."""
    reviews = Reviews()
    book = LabelBook([])

    @abstractmethod
    def batches(self, columns: list[str] | None = None, case_ids: set[str] | None = None) -> Iterator[pa.RecordBatch]:
        """In the benchmark's order. They may have more columns than were asked for."""

    @cached_property
    def scores(self) -> Scores:
        return Scores.of(self.run, self.batches(COLUMNS)).reviewed(self.run, self.book)

    def read_ahead(self) -> None:
        """For whoever will ask about it again and again."""
        _ = self.scores.rows, self.scores.group_numbers, self.rows_by_value()

    def learn(self, reviews: Reviews) -> None:
        """Takes in more labels and draws."""
        labels = {label.id: label for label in (*self.reviews.labels, *reviews.labels)}
        draws = {draw.id: draw for draw in (*self.reviews.draws, *reviews.draws)}
        self.reviews, self.book = (
            Reviews(labels=list(labels.values()), draws=list(draws.values())),
            LabelBook(labels.values()),
        )
        if "scores" in vars(self):
            self.scores.reviewed(self.run, self.book)

    def attempts(self, case_ids: Iterable[str] | None = None) -> Iterator[Attempt]:
        """With people's labels laid over the results."""
        for attempt in self.automatic(case_ids):
            if self.book.cases and (case := attempt.case.fingerprint) in self.book.cases:
                for name, result in attempt.results.items():
                    evidence = evidence_of(self.run, attempt.repetition, result.evidence)
                    label = self.book.find(case, self.run.definitions[name].fingerprint, evidence, attempt.case.id)
                    if label and label.score is not None:
                        result.overrule(label.score, label.by, label.when, label.note)
            yield attempt

    def automatic(self, case_ids: Iterable[str] | None = None) -> Iterator[Attempt]:
        for batch in self.batches(None, None if case_ids is None else set(case_ids)):
            attempts = list(runfile.to_attempts(batch))
            if self.engine:
                attach_rows(self.engine, self.run.id, attempts)
            yield from attempts

    def outputs(self) -> Iterator[dict[str, Any]]:
        """Of each case and repetition."""
        for batch in self.batches(["outputs"]):
            yield from (json.loads(outputs or "{}") for outputs in batch.column("outputs").to_pylist())

    def metadata(self, keys: Sequence[str]) -> list[str]:
        """For each row of `scores`, a hash of its values of these keys."""
        return [digest([case["metadata"].get(key) for key in keys]) for case in self._cases()]

    def _cases(self) -> Iterator[dict[str, dict[str, Any]]]:
        return map(json.loads, self._cases_as_json())

    def _cases_as_json(self) -> Iterator[str]:
        cases = (case for batch in self.batches(["case"]) for case in batch.column("case").to_pylist())
        return islice(cases, 0, None, self.run.repetitions)

    def rows_with(self, key: str, value: str) -> list[int]:
        """One entry of `rows_by_value`. Only the cases that have the value's longest unescaped part are parsed."""
        part = max(re.split(r'["\\\x00-\x1f…]', value), key=len)
        return [
            row
            for row, case in enumerate(self._cases_as_json())
            if (part in case or not row) and _value_of(key, json.loads(case)) == value
        ]

    def rows_by_value(self, keys: Sequence[str] = ()) -> dict[str, dict[str, NDArray[np.intp]]]:
        """For each key and each of its values, the rows of `scores`. By default, the metadata with a few values."""
        if (asked := tuple(keys)) not in self._by_value:
            self._by_value[asked] = self._rows_by_value(keys)
        return self._by_value[asked]

    @cached_property
    def _by_value(self) -> dict[tuple[str, ...], dict[str, dict[str, NDArray[np.intp]]]]:
        return {}

    def _rows_by_value(self, keys: Sequence[str]) -> dict[str, dict[str, NDArray[np.intp]]]:
        found: dict[str, dict[str, list[int]]] = {key: {} for key in keys}
        for row, case in enumerate(self._cases()):
            if not row and not keys:
                found = {key: {} for key in case["metadata"]}
            for key, rows in found.items():
                rows.setdefault(_value_of(key, case), []).append(row)
            if not (found := {key: rows for key, rows in found.items() if keys or len(rows) <= FEW_VALUES}):
                break
        return {
            key: {value: np.array(rows[value], np.intp) for value in sorted(rows)}
            for key, rows in found.items()
            if keys or 1 < len(rows) <= len(self.scores.case_ids) / 2
        }

    def write(self, file: IO[bytes]) -> None:
        """A label that was taken back goes along, for whoever has it from an earlier file."""
        labels = [*self.scores.labels.values(), *self.book.taken_back({*self.scores.fingerprints})]
        own = Reviews(labels=list({one.id: one for one in labels}.values()), draws=self.reviews.draws)
        runfile.write(file, self.run, self.batches(), lambda scores: self.run, own)


def _value_of(key: str, case: dict[str, dict[str, Any]]) -> str:
    for values in case.values():
        if key in values:
            return clip(as_text(values[key]).strip(), 200)
    raise UserError(f'no key is named "{key}". {suggest(key, list(chain(*case.values())), "keys")}')


class FileRun(StoredRun):
    def __init__(self, name: str, opener: Callable[[], IO[bytes]], run: Run | None = None) -> None:
        self._name, self._open = name, opener
        try:
            with opener() as file:
                self.run, reviews = (run, Reviews()) if run else runfile.read_record(file)
            self.file = None if run else name
            self.learn(reviews)
        except OSError as error:
            raise UserError(f"cannot read {name}: {error.strerror}.") from None
        except runfile.NotARunFile as fault:
            raise UserError(f"{name} {fault}") from None

    def batches(self, columns: list[str] | None = None, case_ids: set[str] | None = None) -> Iterator[pa.RecordBatch]:
        try:
            with self._open() as file:
                if case_ids is not None and "scores" in vars(self):
                    known, times = self.scores.rows, self.run.repetitions
                    rows = [known[one] * times + at for one in case_ids if one in known for at in range(times)]
                    yield from runfile.read_rows(file, columns, sorted(rows))
                else:
                    yield from runfile.read_batches(file, columns, case_ids)
        except (pa.ArrowException, OSError) as error:
            raise UserError(f"{self._name} is damaged: {error}") from None


class JournalRun(StoredRun):
    """A run that is under way, or that was ended before it could be written out."""

    def __init__(self, run: Run, engine: Engine, benchmark: "Benchmark") -> None:
        self.run, self._engine, self._benchmark = run, engine, benchmark

    def batches(self, columns: list[str] | None = None, case_ids: set[str] | None = None) -> Iterator[pa.RecordBatch]:
        run = self.run
        size = max(1, runfile.BATCH_ROWS // run.repetitions)
        for start in range(0, run.cases, size):
            stop = min(start + size, run.cases)
            entries = read_entries(self._engine, run.id, range(start, stop))
            rows = [
                (case, repetition, entries.get((position, repetition), Entry()))
                for position, case in enumerate(self._benchmark.cases(start, stop), start)
                # A stand-in has only the cases that its baseline had.
                if not run.stands_in or (position, 1) in entries
                for repetition in range(1, run.repetitions + 1)
            ]
            if rows:
                batch = runfile.to_batch(list(run.definitions), rows)
                yield from [batch] if case_ids is None else runfile.only_cases(batch, case_ids)
