"""One step's turn in a build: its calls, its sample and its approval."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from benchwright.batching import Batches, Job
from benchwright.building.drafts import Drafts
from benchwright.errors import Stopped
from benchwright.store.builds import Draft
from benchwright.tools.base import Bench, Step
from benchwright.tools.lock import Entry

SAMPLE_ROWS = 15


class StepStage:
    def __init__(self, step: Step, bench: Bench, drafts: Drafts, *, to_make: bool = True) -> None:
        self.step, self.bench, self._drafts = step, bench, drafts
        self.work = step.work(bench)
        self.report = self.work.report
        self.label = step.name + (" (sample)" if self.is_sample else "")
        self.total = self.report.missing
        self.to_make = to_make and bool(self.report.missing or self.is_sample)
        self._batches = Batches(bench.setting.models.options(step.model).concurrency if step.model else 0)
        self._jobs: list[Job | None] = []

    @property
    def is_sample(self) -> bool:
        return self.bench.limit is not None

    @property
    def done(self) -> int:
        return min(self.total, self.total - self.report.missing + len(self.report.failed))

    @property
    def needs_approval(self) -> bool:
        approval = self.bench.lock.get(self.step.name, "approval")
        approved = approval is not None and approval.fingerprint == self.work.fingerprint
        return self.step.approval and not approved and not self.is_sample

    def begin(self) -> None:
        draft = self._drafts.current(self.step, self.work.fingerprint, self.bench.lock)
        self.report.draft = draft.number
        self.work.adopt([Entry.model_validate(entry) for entry in draft.entries])

    async def batches(self) -> AsyncIterator[range]:
        """One wave's. An augmenter sees what a wave brought before it plans the next."""
        async for rows in self._batches.ranges(len(self._jobs)):
            yield rows

    def next_wave(self) -> bool:
        self._jobs = list(self.work.next_jobs())
        return bool(self._jobs)

    async def run_batch(self, rows: range) -> None:
        async def once(index: int, job: Job) -> None:
            with suppress(Stopped):  # What it leaves undone counts as missing.
                await job()
            self._jobs[index] = None

        await self._batches.run(partial(once, index, job) for index in rows if (job := self._jobs[index]))

    def trial(self) -> "StepStage":
        """The same step on a few rows, changing nothing."""
        return StepStage(
            self.step, replace(self.bench, lock=self.bench.lock.scratch(), limit=SAMPLE_ROWS), self._drafts
        )

    def keep_sample(self) -> Draft:
        draft = self._drafts.current(self.step, self.work.fingerprint, self.bench.lock)
        draft.sample = self.work.sample()
        sampled = {"", *(row["case_id"] for row in draft.sample)}
        entries = (entry for entry in self.bench.lock.of(self.step.name) if entry.kind in ("plan", "row"))
        draft.entries = [entry.model_dump() for entry in entries if entry.case in sampled]
        self._drafts.save(self.step, draft)
        return draft
