"""One run, in batches that overlap."""

import asyncio
from collections.abc import AsyncIterator, Collection
from datetime import UTC, datetime
from functools import partial

from benchwright.analysis.summary import final_status, summarised
from benchwright.benchmark.version import Benchmark
from benchwright.evaluation.attempts import Examiner
from benchwright.evaluation.baselines import same_questions
from benchwright.results import Attempt
from benchwright.setting import Setting
from benchwright.store.journal import Entry, Journal
from benchwright.store.run import Run
from benchwright.store.scores import Scores
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun

SMALLEST_BATCH, LARGEST_BATCH, USUAL_BATCHES = 250, 2000, 8
"""A Prefect task costs as much as a hundred cases do, so batches are few."""


class Runner:
    def __init__(self, run: Run, examiner: Examiner, setting: Setting, store: Store, journal: Journal) -> None:
        self.run = run
        self.total = run.cases * run.repetitions
        self._examiner, self._setting, self._store, self._journal = examiner, setting, store, journal
        self._benchmark: Benchmark = store.benchmark(run.benchmark.version)
        self._done: dict[int, int] = {}
        self._dispatched = asyncio.Event()
        judges = {name for criterion in examiner.criteria.values() for name in criterion.models()}
        slots = sum(setting.model(name).options.concurrency for name in judges)
        slots += examiner.target.concurrency if examiner.target else 0
        # Twice the slots, so that none idles while a case waits elsewhere; no more, so that memory stays flat.
        self._under_way = asyncio.Semaphore(max(16, 2 * slots))

    @property
    def done(self) -> int:
        return sum(self._done.values())

    def begin(self, source: StoredRun | None, kept_criteria: Collection[str]) -> None:
        """Takes over a source's outputs where the inputs are unchanged, and some results where the whole case is.

        The run is saved last, so that it is never found with half of what it took over.
        """
        if source:
            for position, case, attempt in same_questions(source, self._benchmark, self.run.cases):
                kept = kept_criteria if case.fingerprint == attempt.case.fingerprint else ()
                if attempt.case.metadata != case.metadata:
                    kept = [name for name in kept if not self._examiner.criteria[name].where]
                attempt.results = {name: result for name, result in attempt.results.items() if name in kept}
                attempt.trace = [span for span in attempt.trace if span["step"] in ("target", *kept)]
                self._journal.record(self.run.id, position, attempt)
            self._journal.commit()
        self._store.save(self.run)

    async def batches(self) -> AsyncIterator[range]:
        """Yields the next rows as soon as the last have all begun, so that a slow reply holds up only its own slot."""
        attempts = min(LARGEST_BATCH, max(SMALLEST_BATCH, -(-self.total // USUAL_BATCHES)))
        size = max(1, attempts // self.run.repetitions)
        for start in range(0, self.run.cases, size):
            self._dispatched.clear()
            yield range(start, min(start + size, self.run.cases))
            await self._dispatched.wait()

    async def run_batch(self, rows: range) -> None:
        """Does only what the journal lacks, so that a retry and `--resume` repeat nothing."""
        entries = self._journal.entries(self.run.id, rows)
        self._done[rows.start] = 0
        async with asyncio.TaskGroup() as attempts:
            for position, case in zip(rows, self._benchmark.cases(rows.start, rows.stop), strict=True):
                for repetition in range(1, self.run.repetitions + 1):
                    entry: Entry | None = entries.pop((position, repetition), None)
                    attempt = entry.attempt(case, repetition) if entry else Attempt(case, repetition)
                    if (self.run.stands_in and not entry) or not self._examiner.open_criteria(attempt):
                        self._done[rows.start] += 1
                        continue
                    self._setting.gateway.patience += any("error" in span for span in attempt.trace)
                    await self._under_way.acquire()
                    task = attempts.create_task(self._attempt(rows.start, position, attempt))
                    task.add_done_callback(lambda _: self._under_way.release())
            self._dispatched.set()

    async def _attempt(self, batch: int, position: int, attempt: Attempt) -> None:
        keep = partial(self._journal.record, self.run.id, position, attempt)
        await self._examiner.complete(attempt, keep)
        keep()
        self._done[batch] += 1

    def finish(self) -> Run:
        self._journal.commit()
        for name, criterion in self._examiner.criteria.items():
            heard = {model for judge in criterion.models() for model in self._setting.model(judge).judged_as}
            self.run.definitions[name].answered_by = sorted(heard | set(self.run.definitions[name].answered_by))
        self.run.stopped = self._examiner.stopped
        self.run = self._store.seal(self.run, self._conclude)
        return self.run

    def abandon(self, reason: str, *, fault: bool) -> None:
        """Leaves the run in the journal, where `--resume` finds it."""
        self._journal.commit()
        self.run.status, self.run.stopped = "failed" if fault else "incomplete", reason
        self._store.save(self.run)

    def _conclude(self, scores: Scores) -> Run:
        run = summarised(self.run, scores)
        return run.model_copy(update={"status": final_status(run), "finished_at": datetime.now(UTC)})
