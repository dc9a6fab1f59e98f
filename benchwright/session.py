"""One command's work on one config. Tasks find it here, so that their own arguments are only names and numbers."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from benchwright.analysis.outcome import Outcome
from benchwright.benchmark.ingest import Ingested, ingest
from benchwright.benchmark.mapping import map_cases
from benchwright.benchmark.version import Benchmark
from benchwright.config.load import LoadedConfig, load_config
from benchwright.criteria.base import Criterion
from benchwright.errors import Problem, UserError, collecting
from benchwright.evaluation.attempts import Examiner
from benchwright.evaluation.plan import Job, Planner, describe
from benchwright.evaluation.request import RunRequest
from benchwright.evaluation.runner import Runner
from benchwright.models.gateway import Gateway
from benchwright.setting import Setting
from benchwright.store.journal import Journal
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.workspace import Workspace

_current: ContextVar["Session"] = ContextVar("session")


class Session:
    """Each stage's result is remembered. So the command line can run ahead of the flow, and find every mistake before
    anything is stored, without the flow's tasks doing the work twice."""

    def __init__(self, loaded: LoadedConfig, cleanup: AsyncExitStack) -> None:
        self.loaded, self.config = loaded, loaded.config
        self.store = Store(Workspace.find(loaded.path))
        cleanup.callback(self.store.close)
        self.criteria: dict[str, Criterion] = self.config.evaluate.criteria if self.config.evaluate else {}
        self.setting = Setting(
            folder=loaded.path.parent,
            project=self.store.workspace.project,
            keys=self.config.map.roles,
            benchmark=None,
            repetitions=self.config.evaluate.repetitions if self.config.evaluate else 1,
            gateway=Gateway(self.config.budget, loaded.secrets.in_messages),
            models={},
            cleanup=cleanup,
        )
        self.jobs: list[Job] = []
        self.runners: dict[str, Runner] = {}
        self.on_link: Callable[[str], None] | None = None
        """Told the flow run's address in the Prefect UI, as soon as there is one."""
        self.concluded = False
        """Whether the outcome is whole."""
        self.rows_read = 0
        self._ingested: Ingested | None = None
        self._planned = False

    def ingest(self) -> int:
        if self._ingested is None and self.setting.benchmark is None:
            self._ingested = ingest(self.config.ingest, self.config.map)
            self.rows_read = self._ingested.rows
        return self.rows_read

    @cached_property
    def benchmark(self) -> Benchmark:
        self.ingest()
        assert self._ingested is not None
        database_keys = sorted({key for criterion in self.criteria.values() for key in criterion.database_keys()})
        benchmark = map_cases(self.config.name, self._ingested, self.config.map, database_keys=database_keys)
        self.setting.benchmark, self.setting.keys, self._ingested = benchmark, benchmark.keys, None
        return benchmark

    @cached_property
    def outcome(self) -> Outcome:
        """Filled as the stages go by."""
        usage = self.setting.gateway.usage
        return Outcome(benchmark=describe(self.benchmark), warnings=self.benchmark.warnings, usage=usage)

    async def plan(self, request: RunRequest | None) -> list[Job]:
        """Raises every problem at once. Without a request, only the benchmark is wanted."""
        if not self._planned:
            problems: list[Problem] = list(self.loaded.problems)
            jobs: list[Job] = []
            with collecting(problems):
                _ = self.benchmark
            with collecting(problems):
                if request and self.config.evaluate:
                    planner = Planner(self.loaded, self.config.evaluate, self.setting, self.store)
                    jobs = await planner.plan(request, problems)
                elif request and not problems and (self.config.compare or request != RunRequest()):
                    raise UserError(Problem("is required, or there is nothing to run and compare.", ("evaluate",)))
            if problems:
                raise self.loaded.locator.error(problems)
            self.outcome.warnings += [warning for job in jobs if job.target for warning in job.target.warnings]
            self.jobs, self._planned = jobs, True
        return self.jobs

    @cached_property
    def _journal(self) -> Journal:
        journal = Journal(self.store.engine, self.loaded.secrets)
        for model in self.setting.models.values():
            model.cache = journal
        return journal

    def start(self, job: Job, flow_run_id: str | None) -> Runner:
        if not job.resumes and not self.runners and not job.run.stands_in:
            self.setting.cleanup.enter_context(self.store.claim(job.run.invocation))
        job.run.flow_run_id = flow_run_id
        runner = Runner(
            job.run, Examiner(job.target, self.criteria, self.setting), self.setting, self.store, self._journal
        )
        runner.begin(job.source, job.kept_criteria)
        self.runners[job.run.id] = runner
        return runner

    def stored(self, run: StoredRun | Job | None) -> StoredRun | None:
        return self.store.open(self.store.find(run.run.id)) if isinstance(run, Job) else run

    def conclude(self) -> None:
        self._notice_changed_models()
        self.concluded = True

    def _notice_changed_models(self) -> None:
        """An alias such as gpt-5-mini may come to stand for another model, and scores then move by themselves."""
        for name, model in self.setting.models.items():
            if now := sorted(model.answered_as):
                before = self.store.note_answering_models(model.endpoint, now)
                if (before and before != now) or len(now) > 1:
                    earlier = f", and as {', '.join(before)} the time before" if before else ""
                    self.outcome.warnings.append(f"The model {name} answered as {', '.join(now)}{earlier}.")

    def _leave_resumable(self, error: BaseException) -> None:
        fault = isinstance(error, Exception)
        reason = self.loaded.secrets.in_messages(f"{type(error).__name__}: {error}") if fault else "It was interrupted."
        for runner in self.runners.values():
            if runner.run.status == "running":
                with suppress(Exception):  # If the store itself is at fault, the run counts as ended all the same.
                    runner.abandon(reason, fault=fault)


def current_session() -> Session:
    return _current.get()


@asynccontextmanager
async def open_session(config: Path, assignments: Sequence[str] = ()) -> AsyncIterator[Session]:
    """Joins the session that is open for this config, as the command line's is when it calls a flow."""
    if (session := _current.get(None)) and session.loaded.path == config:
        yield session
        return
    async with AsyncExitStack() as cleanup:
        session = Session(load_config(config, assignments), cleanup)
        cleanup.callback(_current.reset, _current.set(session))
        try:
            yield session
        except BaseException as error:
            session._leave_resumable(error)
            raise
