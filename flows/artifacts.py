"""What a flow run leaves in the Prefect UI. Artifacts are sent beside the work, and never hold it up or fail it."""

import asyncio
import re
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import httpx
from prefect.artifacts import (
    acreate_markdown_artifact,
    acreate_progress_artifact,
    acreate_table_artifact,
    aupdate_progress_artifact,
)

from benchwright.analysis.outcome import Outcome
from benchwright.analysis.slices import find_groups, find_slices
from benchwright.building.build import Build
from benchwright.onlooker import Progressing
from benchwright.report import building, markdown, rows
from benchwright.store.builds import Draft
from benchwright.store.run import Run
from benchwright.store.stored_run import StoredRun
from benchwright.text import count, digest

MAX_ROWS = 1000
PROGRESS_SECONDS = 2
LAST_SECONDS = 20
"""How long the end of a flow waits for artifacts that are still on their way."""


def slug(name: str) -> str:
    """Prefect allows only [a-z0-9-] in a key. The hash keeps two Korean names apart."""
    plain = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
    return plain if name.isascii() and plain else f"{plain}-{digest(name, 6)}".lstrip("-")


def artifact_key(pipeline: str, name: str) -> str:
    return f"{slug(pipeline)}-{slug(name)}"


class Artifacts:
    def __init__(self, pipeline: str) -> None:
        self._key = partial(artifact_key, pipeline)
        self.sending: list[asyncio.Task[Any]] = []
        self._turn = asyncio.Lock()
        self._unreached: Exception | None = None

    def stage_done(self, stage: str, description: str) -> None:
        self._send(acreate_progress_artifact(100, self._key(f"progress-{stage}"), description))

    @asynccontextmanager
    async def progress(self, stage: str, runners: Sequence[Progressing]) -> AsyncIterator[None]:
        ended = asyncio.Event()

        def state() -> tuple[float, str]:
            done, total = sum(runner.done for runner in runners), sum(runner.total for runner in runners)
            return 100 * done / total if total else 100, f"{done:,} of {total:,} done."

        async def follow() -> None:
            share, description = state()
            artifact = await acreate_progress_artifact(share, self._key(f"progress-{stage}"), description)
            while not ended.is_set() or (share, description) != state():
                with suppress(TimeoutError):
                    await asyncio.wait_for(ended.wait(), PROGRESS_SECONDS)
                share, description = state()
                await aupdate_progress_artifact(artifact, share, description)

        self.sending.append(asyncio.create_task(follow()))
        try:
            yield
        finally:
            ended.set()

    def built(self, build: Build) -> None:
        report = build.report
        self._table(
            "sample-cases", rows.sample_cases(build.benchmark), f"The first cases of version {build.benchmark.version}."
        )
        self._table("steps", building.steps(report.steps), "What each step gave.")
        self._table("expectations", building.expectations(report.expectations, MAX_ROWS), "The cases that fail each.")
        self._table("left-out", building.left_out(report.left_out[:MAX_ROWS]), "The cases that were left out.")
        if report.expectations:
            self.stage_done("validate", f"{count(len(build.benchmark), 'case')} remain.")

    def sample_of(self, step: str, draft: Draft) -> None:
        self._table(f"sample-{step}", building.sample(draft), f"The sample of draft {draft.number}.")

    async def sent(self) -> None:
        if self.sending:
            await asyncio.wait(self.sending, timeout=LAST_SECONDS)

    def sample_outputs(self, runs: Sequence[StoredRun]) -> None:
        sample = [row for stored in runs for row in rows.sample_outputs(stored)]
        self._table("sample-outputs", sample, "Each target's first outputs, with their results.")

    def parts(self, runs: Sequence[StoredRun]) -> None:
        slices, groups = [], []
        for stored in runs:
            target = {"Target": stored.run.target}
            slices += [target | row for key, of in find_slices(stored).items() for row in rows.slices(key, of)]
            groups += [target | row for row in rows.groups(find_groups(stored)[: MAX_ROWS // len(runs)])]
        self._table("slices", slices[:MAX_ROWS], "The scores for each value of the metadata keys that have only a few.")
        self._table("groups", groups, "Whether the phrasings of one question got the same score.")

    def results(self, runs: Sequence[Run]) -> None:
        self._table("results", rows.results(runs), "Each criterion's score, from 0 to 1.")

    def comparison(self, outcome: Outcome) -> None:
        page = markdown.comparison_page(outcome)
        self._send(acreate_markdown_artifact(page, self._key("comparison"), "The comparison and the gates."))

    def pages(self, outcome: Outcome) -> None:
        if links := markdown.links_page(outcome):
            self._send(acreate_markdown_artifact(links, self._key("pages"), "The cases, reasons and traces."))

    def _table(self, name: str, table: list[dict[str, str]], description: str) -> None:
        if table:
            self._send(acreate_table_artifact(table, self._key(name), description))

    def _send(self, creation: Coroutine[Any, Any, Any]) -> None:
        async def in_turn() -> None:
            """One at a time: side by side, they would wait for each other on the server's database, and for longer."""
            earlier = self._unreached
            async with self._turn:
                if self._unreached and self._unreached is not earlier:  # Each would take seconds to find that out.
                    raise self._unreached
                try:
                    await creation
                except httpx.ConnectError as error:
                    self._unreached = error
                    raise

        sending = asyncio.create_task(in_turn())
        sending.add_done_callback(lambda _: creation.close())
        self.sending.append(sending)


@asynccontextmanager
async def publishing(pipeline: str, warnings: list[str]) -> AsyncIterator[Artifacts]:
    artifacts = Artifacts(pipeline)
    try:
        yield artifacts
        await artifacts.sent()
    finally:
        for sending in artifacts.sending:
            sending.cancel()
        sent = await asyncio.gather(*artifacts.sending, return_exceptions=True)
    if any(isinstance(result, BaseException) for result in sent):
        warnings.append("Some artifacts did not reach the Prefect server. The results are stored all the same.")
