"""The one interface to what a workspace keeps."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import cached_property, partial
from io import FileIO
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Engine, Executable, delete, insert, select

from benchwright.errors import UserError
from benchwright.store import tables
from benchwright.store.builds import Builds
from benchwright.store.database import upsert
from benchwright.store.labels import Labels
from benchwright.store.places import database_of
from benchwright.store.run import UNCOUNTED, Run
from benchwright.text import to_json
from benchwright.workspace import Workspace

if TYPE_CHECKING:  # These need pyarrow, which listing runs does not.
    from benchwright.benchmark.version import Benchmark
    from benchwright.store.files import Files
    from benchwright.store.scores import Scores
    from benchwright.store.stored_run import StoredRun

_PAGE = 200
_KILLED = "Its process was ended."


class Store:
    """Reading creates nothing: the workspace comes into being with the first thing that is stored."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.database = database_of(workspace)
        self.builds = Builds(self)
        self.labels = Labels(self)
        self._benchmarks: dict[str, Benchmark] = {}

    @property
    def engine(self) -> Engine:
        return self.database.engine

    @cached_property
    def _files(self) -> "Files":
        from benchwright.store.files import Files

        return Files(self.workspace)

    def close(self) -> None:
        self.database.close()

    def add_benchmark(self, benchmark: "Benchmark") -> None:
        """Runs refer to cases by position, and a version fixes their order."""
        self._benchmarks[benchmark.version] = benchmark
        if not self._files.exists(name := f"benchmarks/{benchmark.version}"):
            with self._files.writing(name) as file:
                benchmark.write(file)

    def benchmark(self, version: str) -> "Benchmark":
        from benchwright.benchmark.version import Benchmark

        if version not in self._benchmarks:
            with self._files.open(f"benchmarks/{version}") as file:
                self._benchmarks[version] = Benchmark.read(file)
        return self._benchmarks[version]

    def claim(self, invocation: str) -> AbstractContextManager[Any]:
        """The invocation's runs count as alive until this is closed."""
        if claimed := self.database.claim(invocation):
            return claimed
        raise UserError("that run is still going, in another process. Wait for it, or end it first.")

    def save(self, *runs: Run) -> None:
        if runs:
            self.write(upsert(tables.runs), list(map(_row, runs)))

    def runs(self, pipeline: str | None = None, target: str | None = None, *, stand_ins: bool = False) -> Iterator[Run]:
        """Newest first."""
        runs = tables.runs.c
        named = [column == name for column, name in ((runs.pipeline, pipeline), (runs.target, target)) if name]
        return self._runs(runs.stands_in == stand_ins, *named)

    def targets(self) -> list[tuple[str, str]]:
        """Each pipeline and target that has a run."""
        runs = tables.runs.c
        return sorted(map(tuple, self.read(select(runs.pipeline, runs.target).where(~runs.stands_in).distinct())))

    def flow_runs_of_killed(self, pipeline: str) -> set[str]:
        recent = islice(self.runs(pipeline), 20)
        return {run.flow_run_id for run in recent if run.flow_run_id and run.stopped == _KILLED}

    def find(self, reference: str) -> Run:
        """By its id, the start of its id, or `latest`."""
        if reference == "latest":
            found = [run] if (run := next(self.runs(), None)) else []
        else:
            found = list(self._runs(tables.runs.c.id.startswith(reference, autoescape=True))) if reference else []
        if len(found) > 1:
            raise UserError(f'{len(found)} runs have an id that starts with "{reference}". Give more of it.')
        if not found:
            raise UserError(
                f'no file is named "{reference}", and no run in {self.database.place}. See `benchwright runs`.'
            )
        return found[0]

    def open(self, run: Run | str) -> "StoredRun":
        """A text is a run file or what `find` takes."""
        from benchwright.store.stored_run import FileRun, JournalRun

        stored: StoredRun
        if isinstance(run, str) and Path(run).is_file():
            stored = FileRun(run, partial(FileIO, run))
        elif (run := self.find(run) if isinstance(run, str) else run).finished_at:
            stored = FileRun(self._files.path(f"runs/{run.id}"), partial(self._files.open, f"runs/{run.id}"), run)
        else:
            stored = JournalRun(run, self.engine, self.benchmark(run.benchmark.version))
        stored.engine = self.engine if self.exists else None
        stored.learn(self.labels.of(stored.run))
        return stored

    def seal(self, run: Run, conclude: "Callable[[Scores], Run]") -> Run:
        """Turns the run's journal into its file. `conclude` gives the final record, with `finished_at`."""
        from benchwright.store import runfile

        with self._files.writing(f"runs/{run.id}") as file:
            stored = self.open(run)
            run = runfile.write(file, run, stored.batches(), lambda scores: conclude(scores.reviewed(run, stored.book)))
            run.labels_seen = len(stored.reviews.labels)
        with self.engine.begin() as connection:
            connection.execute(upsert(tables.runs), _row(run))
            connection.execute(delete(tables.journal).where(tables.journal.c.run_id == run.id))
        return run

    def has(self, run_id: str) -> bool:
        return any(self._runs(tables.runs.c.id == run_id))

    def take_in(self, stored: "StoredRun") -> None:
        """A run that came as a file, with its labels."""
        run = stored.run
        if stored.file:
            self.labels.add(run.id, stored.reviews)
        if not self.has(run.id):
            with self._files.writing(f"runs/{run.id}") as file:
                stored.write(file)
            self.save(run.model_copy(update={"labels_seen": UNCOUNTED}))

    def approve(self, stored: "StoredRun", user: str) -> None:
        self.take_in(stored)
        run = stored.run
        approval = {"pipeline": run.pipeline, "target": run.target, "run_id": run.id, "approved_by": user}
        self.write(insert(tables.approvals), [approval | {"approved_at": datetime.now(UTC)}])

    def approved(self) -> dict[tuple[str, str], str]:
        """The id of the approved run, by pipeline and target."""
        approvals = tables.approvals.c
        rows = self.read(select(approvals.pipeline, approvals.target, approvals.run_id).order_by(approvals.number))
        return {(pipeline, target): run_id for pipeline, target, run_id in rows}

    def note_answering_models(self, endpoint: str, names: list[str]) -> list[str]:
        """Returns the names under which the endpoint answered the time before."""
        table = tables.answering_models
        earlier = self.read(select(table.c.names).where(table.c.endpoint == endpoint))
        self.write(upsert(table), [{"endpoint": endpoint, "names": to_json(names)}])
        return list(json.loads(earlier[0][0])) if earlier else []

    def _runs(self, *conditions: ColumnElement[bool]) -> Iterator[Run]:
        runs = tables.runs.c
        query = select(runs.record).where(*conditions).order_by(runs.started_at.desc(), runs.id)
        offset = 0
        while rows := self.read(query.limit(_PAGE).offset(offset)):
            offset += len(rows)
            for (record,) in rows:
                run = Run.model_validate_json(record)
                if run.status == "running" and not self.database.is_claimed(run.invocation):
                    run.status, run.stopped = "incomplete", _KILLED
                yield run

    @property
    def exists(self) -> bool:
        return self.database.exists

    def write(self, statement: Executable, rows: list[dict[str, Any]]) -> None:
        with self.engine.begin() as connection:
            connection.execute(statement, rows)

    def read(self, query: Executable) -> list[Any]:
        if not self.exists:
            return []
        with self.engine.connect() as connection:
            return list(connection.execute(query))


def _row(run: Run) -> dict[str, Any]:
    columns = run.model_dump(include={"id", "pipeline", "target", "stands_in", "started_at"})
    return columns | {"record": to_json(run.model_dump(mode="json"))}
