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
        self.to_make = to_make and (self.work.can_start or self.is_sample)
        self._readings = bench.lock.readings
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
        approval = self.bench.lock.get(self.step.name, "approval", "", self.work.fingerprint)
        approved = approval is not None and approval.fingerprint == self.work.fingerprint
        return self.step.approval and not approved and not self.is_sample

    def begin(self) -> None:
        """What another command has made since this one began, or a sample before it, is not paid for again."""
        self.bench.lock.catch_up()
        if self.bench.lock.readings != self._readings:
            self.work = self.step.work(self.bench)
            vars(self.report).update(vars(self.work.report))  # The build's report holds this very object.
            self.work.report, self.total = self.report, self.report.missing
        self.report.draft = self._drafts.current(self.step, self.work.fingerprint, self.bench.lock).number
        self.adopt_sample()

    def adopt_sample(self) -> None:
        if draft := self._drafts.find(self.step, self.work.fingerprint):
            self.work.adopt({entry.case: entry for entry in map(Entry.model_validate, draft.entries)})

    async def batches(self) -> AsyncIterator[range]:
        """One wave's. An augmenter sees what a wave brought before it plans the next."""
        async for rows in self._batches.ranges(len(self._jobs)):
            yield rows

    def next_wave(self) -> bool:
        """Saves what the last one brought."""
        self._jobs = list(self.work.next_jobs())
        self.bench.lock.save()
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

    def keep_sample(self, *, shown: bool) -> Draft:
        """It is not `shown` if the step was only tried for a later one's sample."""
        draft = self._drafts.current(self.step, self.work.fingerprint, self.bench.lock)
        if shown:
            draft.sample = self.work.sample()
        done = self.work.cases()
        made = {
            entry.case: entry.model_dump()
            for entry in self.bench.lock.of(self.step.name)
            if entry.kind == "plan" or done.get(entry.case)
        }
        draft.entries = list(({entry["case"]: entry for entry in draft.entries} | made).values())
        self._drafts.save(self.step, draft)
        return draft
