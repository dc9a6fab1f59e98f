"""One run, from its first batch to its file."""

from collections.abc import AsyncIterator, Collection, Iterator
from datetime import UTC, datetime
from functools import partial

from benchwright.analysis.summary import final_status, summarised
from benchwright.batching import Batches, Job
from benchwright.benchmark.case import Case
from benchwright.benchmark.version import Benchmark
from benchwright.evaluation.attempts import Examiner
from benchwright.evaluation.baselines import Outputs, same_questions
from benchwright.evaluation.trace_export import TraceExport
from benchwright.results import Attempt, trace_id
from benchwright.setting import Setting
from benchwright.store.journal import Journal
from benchwright.store.run import Run
from benchwright.store.scores import Scores
from benchwright.store.store import Store


class Runner:
    def __init__(self, run: Run, examiner: Examiner, setting: Setting, store: Store, journal: Journal) -> None:
        self.run = run
        self.label = run.target + ("" if not run.stands_in else " (pairwise)" if run.baseline else " (baseline)")
        self.total = run.cases * run.repetitions
        self.examiner, self._setting, self._store, self._journal = examiner, setting, store, journal
        self._benchmark: Benchmark = store.benchmark(run.benchmark.version)
        self._done: dict[int, int] = {}
        judges = {name for criterion in examiner.criteria.values() for name in criterion.models()}
        slots = sum(setting.model(name).options.concurrency for name in judges)
        slots += examiner.target.concurrency if examiner.target else 0
        self._batches = Batches(slots + sum(criterion.slots() for criterion in examiner.criteria.values()))
        self._export = TraceExport(run, setting.secrets.in_messages)
        self._exported_before = False
        setting.cleanup.callback(self._export.close)

    @property
    def done(self) -> int:
        return sum(self._done.values())

    @property
    def warnings(self) -> list[str]:
        return self._export.warnings

    def begin(self, source: Outputs | None, kept_criteria: Collection[str]) -> None:
        """Takes over a source's outputs where the inputs are unchanged, and some results where the whole case is."""
        if source:
            self._exported_before = source.run.id == self.run.id
            for position, case, attempt in same_questions(source, self._benchmark, self.run.cases):
                kept = kept_criteria if case.fingerprint == attempt.case.fingerprint else ()
                if attempt.case.metadata != case.metadata:
                    kept = [name for name in kept if self._sees_no_change(name, attempt.case, case)]
                attempt.results = {name: result for name, result in attempt.results.items() if name in kept}
                attempt.trace = [span for span in attempt.trace if span["step"] in ("target", *kept)]
                self._journal.record(self.run.id, position, attempt)
            self._journal.commit()

    def _sees_no_change(self, name: str, old: Case, new: Case) -> bool:
        criterion = self.examiner.criteria[name]
        return all(old.metadata.get(key) == new.metadata.get(key) for key in (*criterion.where, *criterion.case_keys()))

    def batches(self, rows: range | None = None) -> AsyncIterator[range]:
        rows = rows or range(self.run.cases)
        return self._batches.ranges(len(rows), self.run.repetitions, rows.start)

    def note_done(self, first_row: int, attempts: int) -> None:
        """For what a shard has done."""
        self._done[first_row] = attempts

    async def run_batch(self, rows: range) -> None:
        traced: list[tuple[int, int]] = []
        await self._batches.run(self._unfinished(rows, traced))
        if self._export.wanted and traced:
            await self._export.send(len(traced), partial(self._stored, rows, traced))

    def _stored(self, rows: range, places: list[tuple[int, int]]) -> Iterator[Attempt]:
        """From the journal, where secrets are hidden and the rows that SQL returned are left out."""
        entries, cases = self._journal.entries(self.run.id, rows), list(self._benchmark.cases(rows.start, rows.stop))
        return (entries.pop((at, repetition)).attempt(cases[at - rows.start], repetition) for at, repetition in places)

    def _unfinished(self, rows: range, traced: list[tuple[int, int]]) -> Iterator[Job]:
        """Only what the journal lacks, so that a retry and `--resume` repeat nothing.

        `traced` gets the attempts to export. A command that was ended may not have sent those that it finished.
        """
        entries = self._journal.entries(self.run.id, rows)
        self._done[rows.start] = 0
        for position, case in zip(rows, self._benchmark.cases(rows.start, rows.stop), strict=True):
            for repetition in range(1, self.run.repetitions + 1):
                entry = entries.pop((position, repetition), None)
                attempt = entry.attempt(case, repetition) if entry else Attempt(case, repetition)
                if (self.run.stands_in and not entry) or not self.examiner.open_criteria(attempt):
                    self._done[rows.start] += 1
                    traced += [(position, repetition)] if entry and not self._exported_before else []
                else:
                    traced.append((position, repetition))
                    self._setting.gateway.patience += any("error" in span for span in attempt.trace)
                    yield partial(self._attempt, rows.start, position, attempt)

    async def _attempt(self, batch: int, position: int, attempt: Attempt) -> None:
        keep = partial(self._journal.record, self.run.id, position, attempt)
        await self.examiner.complete(attempt, trace_id(self.run.id, attempt.case.id, attempt.repetition), keep)
        keep()
        self._done[batch] += 1

    def finish(self) -> Run:
        self._journal.commit()
        for name, criterion in self.examiner.criteria.items():
            heard = {model for judge in criterion.models() for model in self._setting.model(judge).judged_as}
            self.run.definitions[name].answered_by = sorted(heard | set(self.run.definitions[name].answered_by))
        self.run.stopped = self.examiner.stopped
        self.run = self._store.seal(self.run, self._conclude)
        return self.run

    def abandon(self, reason: str, *, fault: bool) -> None:
        """Leaves the run in the journal, where `--resume` finds it."""
        self.run.status, self.run.stopped = "failed" if fault else "incomplete", reason
        self._store.save(self.run)

    def _conclude(self, scores: Scores) -> Run:
        run = summarised(self.run, scores)
        return run.model_copy(update={"status": final_status(run), "finished_at": datetime.now(UTC)})
