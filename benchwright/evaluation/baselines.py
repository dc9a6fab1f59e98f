"""Which run a candidate is compared with."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Protocol

from benchwright.benchmark.case import Case
from benchwright.benchmark.version import Benchmark
from benchwright.errors import UserError, suggest
from benchwright.results import Attempt
from benchwright.store.run import FINISHED, Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun


class Outputs(Protocol):
    """Attempts that were made before, which a new run can start from."""

    run: Run

    def automatic(self) -> Iterator[Attempt]: ...


def baseline_file(folder: Path, run: Run) -> Path:
    return folder / f"{run.pipeline}.{run.target}.parquet"


def find_baseline(
    reference: str, folder: Path, candidate: Run, targets: Collection[str], store: Store
) -> StoredRun | None:
    """None where a first baseline has yet to be made. One that is named and does not exist is an error."""
    if reference == "approved":
        approved = store.approved().get((candidate.pipeline, candidate.target))
        return store.open(store.find(approved)) if approved and approved != candidate.id else None
    if reference == "previous":
        return _last_finished(candidate.target, candidate, store)
    if reference in targets:
        if found := _last_finished(reference, candidate, store):
            return found
        raise UserError(
            f'the baseline target "{reference}" has no finished run. Run it too, with --target {reference}.'
        )

    path = folder / os.path.expanduser(reference)  # noqa: PTH111 (Path's raises for an unknown user.)
    # Git keeps no empty folder, so a closing slash is how one is named before its first baseline.
    if path.is_dir() or reference.endswith("/"):
        path = baseline_file(path, candidate)
        return store.open(str(path)) if path.is_file() else None
    if path.is_file():
        return store.open(str(path))
    try:
        return store.open(store.find(reference))
    except UserError:
        names = suggest(reference, ["approved", "previous", *targets], "names that it takes")
        raise UserError(
            f'"{reference}" is no target, stored run, file or folder. {names} '
            'A folder that does not exist yet is written with a closing "/".'
        ) from None


def _last_finished(target: str, candidate: Run, store: Store) -> StoredRun | None:
    """A trial on a few cases is no baseline for a longer run."""
    for run in store.runs(candidate.pipeline, target):
        enough = not run.limited or run.cases >= candidate.cases
        if run.status in FINISHED and enough and run.started_at < candidate.started_at:
            return store.open(run)
    return None


def changed_criteria(baseline: Run, candidate: Run) -> list[str]:
    return [name for name, one in candidate.definitions.items() if not one.is_like(baseline.definitions.get(name))]


def same_questions(stored: Outputs, benchmark: Benchmark, cases: int) -> Iterator[tuple[int, Case, Attempt]]:
    """The attempts whose inputs are still those of one of the first cases, each with that case and its position."""
    positions = {case_id: position for position, case_id in enumerate(benchmark.ids[:cases])}
    first, loaded = 0, list[Case]()
    for attempt in stored.automatic():
        if (position := positions.get(attempt.case.id)) is not None:
            if not first <= position < first + len(loaded):
                first, loaded = position, benchmark.cases(position, position + 32)
            if loaded[position - first].inputs == attempt.case.inputs:
                yield position, loaded[position - first], attempt
