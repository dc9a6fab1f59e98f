"""One command's work on one config. Tasks find it here, so that their own arguments are only names and numbers."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from benchwright.analysis.outcome import Outcome
from benchwright.building.build import Build, Stage
from benchwright.building.builder import Builder
from benchwright.building.request import BuildRequest
from benchwright.config.load import LoadedConfig, load_config
from benchwright.criteria.base import Criterion
from benchwright.errors import OptionPath, Problem, UserError, collecting, suggest
from benchwright.evaluation.attempts import Examiner
from benchwright.evaluation.plan import Job, Planner, describe
from benchwright.evaluation.request import RunRequest
from benchwright.evaluation.resuming import changes_since
from benchwright.evaluation.runner import Runner
from benchwright.evaluation.sharing import part_of
from benchwright.locks import try_lock
from benchwright.models.gateway import Gateway
from benchwright.models.roster import Roster
from benchwright.onlooker import Onlooker
from benchwright.setting import Setting
from benchwright.store.journal import Journal
from benchwright.store.result_rows import keep_at_most
from benchwright.store.shards import Shard
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.text import digest
from benchwright.tools.base import Step
from benchwright.workspace import Workspace

_current: ContextVar["Session"] = ContextVar("session")


class Session:
    """What `prepare` finds is remembered. So the command line can run ahead of the flow, and find every mistake before
    anything is stored, without the flow's tasks doing the work twice."""

    def __init__(self, loaded: LoadedConfig, cleanup: AsyncExitStack) -> None:
        self.loaded, self.config = loaded, loaded.config
        self.store = Store(Workspace.find(loaded.path))
        cleanup.callback(self.store.close)
        self.criteria: dict[str, Criterion] = self.config.evaluate.criteria if self.config.evaluate else {}
        gateway = Gateway(self.config.budget, loaded.secrets.in_messages)
        self.setting = Setting(
            folder=loaded.path.parent,
            project=self.store.workspace.project,
            keys=self.config.map.roles,
            benchmark=None,
            repetitions=self.config.evaluate.repetitions if self.config.evaluate else 1,
            gateway=gateway,
            models=Roster(self.config.models, self.config.budget, gateway, cleanup),
            secrets=loaded.secrets,
            cleanup=cleanup,
            keep_rows=self.config.evaluate.keep_rows if self.config.evaluate else None,
        )
        self.setting.models.unusable = {
            str(problem.option[1]) for problem in loaded.unset if problem.option[0] == "models"
        }
        self.builder = Builder(loaded, self.setting, self.store)
        self.onlooker = Onlooker()
        self.build: Build | None = None
        self.stage: Stage | None = None
        """The one whose turn it is."""
        self.planner: Planner | None = None
        self.jobs: list[Job] = []
        self.runners: dict[str, Runner] = {}
        self.concluded = False
        """Whether the outcome is whole."""
        self._prepared = False

    @cached_property
    def outcome(self) -> Outcome:
        """Filled as the stages go by."""
        return Outcome(benchmark=describe(self.builder.as_it_stands.benchmark), usage=self.setting.gateway.usage)

    async def prepare(self, request: BuildRequest, sample: str | None = None) -> None:
        """Raises every problem at once. The runs are planned too, unless the benchmark has yet to be generated."""
        if self._prepared:
            return
        self.builder.request, problems, survey = request, list(self.loaded.problems), None
        with collecting(problems):
            self.builder.prepare(problems, sample)
            survey = self.builder.survey
            self.setting.keys = survey.table.keys
            self.setting.benchmark = survey.benchmark if survey.report.complete else None
        with collecting(problems):
            if isinstance(request, RunRequest) and self.config.evaluate:
                self.planner = Planner(self.loaded, self.config.evaluate, self.setting, self.store, request)
                await self.planner.prepare(problems, keys_known=survey is not None)
            elif isinstance(request, RunRequest) and not problems and (self.config.compare or request.targets):
                raise UserError(Problem("is required, or there is nothing to run and compare.", ("evaluate",)))
        self._raise_any(problems)
        if survey and survey.report.complete and not survey.report.stopping:
            self._plan_runs()
        self._prepared = True

    async def join(self, shard: Shard) -> None:
        """In place of `prepare`, for runs that another process has begun. Their benchmark is built and stored."""
        runs, problems = [self.store.find(run_id) for run_id in shard.runs], list(self.loaded.problems)
        self.setting.benchmark = benchmark = self.store.benchmark(runs[0].benchmark.version)
        self.setting.keys = benchmark.keys
        if not self.config.evaluate:
            raise self.loaded.locator.error(problems or [Problem("is required.", ("evaluate",))])
        request = RunRequest(targets=[run.target for run in runs])
        self.planner = Planner(self.loaded, self.config.evaluate, self.setting, self.store, request)
        await self.planner.prepare(problems, keys_known=True)
        self._raise_any(problems)
        self.use_cache()
        here = {job.run.target: job for job in self.planner.fresh_jobs(benchmark)}
        for run in runs:
            job = here[run.target]
            if changes := changes_since(run, job.run):
                raise UserError(f"this worker's copy of the project differs from the run's, in {changes}.")
            examiner = Examiner(job.target and part_of(job.target, shard.of), self.criteria, self.setting)
            self.runners[run.id] = Runner(run, examiner, self.setting, self.store, self.journal)

    def _raise_any(self, problems: list[Problem]) -> None:
        """With the variables that are not set, where they are needed."""
        used: set[OptionPath] = {("models", name) for name in self.setting.models.wanted}
        used |= {("evaluate", "targets", name) for name in (self.planner.names if self.planner else [])}
        problems += [unset for unset in self.loaded.unset if unset.option[:2] in used or unset.option[:3] in used]
        if problems:
            raise self.loaded.locator.error(problems)

    def _plan_runs(self) -> None:
        problems: list[Problem] = []
        with collecting(problems):
            self.jobs = self.planner.plan(problems) if self.planner else []
        if problems:
            raise self.loaded.locator.error(problems)

    def begin_build(self, sample: str | None = None) -> Build:
        self.use_cache()
        self.build = self.builder.sample(sample) if sample else self.builder.build()
        return self.build

    @asynccontextmanager
    async def turn_to_generate(self, step: Step) -> AsyncIterator[None]:
        """Two commands at once would each pay for the same cells, and the lock file could keep only one's."""
        path = self.store.workspace.folder("generating") / digest(str(self.loaded.path.resolve()))
        if not (turn := try_lock(path)):
            self.onlooker.say("Another command is generating for this config. Waiting for it.")
            while not (turn := try_lock(path)):
                await asyncio.sleep(0.2)
        with turn:
            # It is open already, unless the lock file has changed under this command.
            problems = [unset for unset in self.loaded.unset if unset.option[:2] == ("models", step.model)]
            self.setting.models.open(step.models(), problems)
            if problems:
                raise self.loaded.locator.error(problems)
            self.use_cache()
            yield

    def end_build(self) -> None:
        """Stores the version, and plans the runs that had to wait for it."""
        assert self.build is not None
        build, outcome = self.build, self.outcome
        self.journal.commit()
        outcome.benchmark, outcome.build = describe(build.benchmark), build.report
        self.builder.keep(build)
        if build.loose_edits:
            raise UserError(*build.loose_edits)
        if not build.report.complete or build.report.stopping:
            self.jobs = []
        elif self.setting.benchmark is None:
            self.setting.benchmark = build.benchmark
            self._plan_runs()
        outcome.warnings += self.warnings(build)

    def warnings(self, build: Build) -> list[str]:
        of_targets = [warning for job in self.jobs if job.target for warning in job.target.warnings]
        return build.benchmark.warnings + build.warnings + of_targets

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.store.engine, self.loaded.secrets)

    def open_models(self, names: Sequence[str]) -> None:
        """For a command that calls models and makes no run."""
        problems = list(self.loaded.problems)
        for name in (name for name in names if name not in self.config.models and not problems):
            raise UserError(f'the config has no model "{name}". {suggest(name, self.config.models, "models")}')
        self.setting.models.open(names, problems)
        used: set[OptionPath] = {("models", name) for name in names}
        if problems := problems + [unset for unset in self.loaded.unset if unset.option[:2] in used]:
            raise UserError(*problems)
        self.use_cache()

    def use_cache(self) -> None:
        for model in self.setting.models.opened.values():
            model.cache = self.journal

    def start(self, jobs: list[Job], flow_run_id: str | None) -> list[Runner]:
        """The runs are saved last and together, so that `--resume` finds all of them whole, or none."""
        runners = [self._runner(job, flow_run_id) for job in jobs]
        self.store.save(*(runner.run for runner in runners))
        return runners

    def _runner(self, job: Job, flow_run_id: str | None) -> Runner:
        if not job.resumes and not self.runners and not job.run.stands_in:
            self.setting.cleanup.enter_context(self.store.claim(job.run.invocation))
        if self.setting.keep_rows is not None and not self.runners:
            keep_at_most(self.store.engine, job.run.pipeline, self.setting.keep_rows)
        job.run.flow_run_id = flow_run_id
        if isinstance(job.baseline, StoredRun) and job.baseline.file:
            self.store.labels.add(job.baseline.run.id, job.baseline.reviews)
        examiner = Examiner(job.target, job.criteria or self.criteria, self.setting)
        runner = Runner(job.run, examiner, self.setting, self.store, self.journal)
        runner.begin(job.source, job.kept_criteria)
        self.runners[job.run.id] = runner
        return runner

    def note_comparison(self, job: Job, baseline: StoredRun, duel: Job | None) -> None:
        """So that the comparison can be made again when labels arrive."""
        file = baseline.file and os.path.relpath(baseline.file, self.store.workspace.project)
        noted = {"baseline": baseline.run.id, "baseline_file": file, "pairwise": duel and duel.run.id}
        self.store.save(self.store.find(job.run.id).model_copy(update=noted | {"gates": job.run.gates}))
        self.outcome.runs = [run.model_copy(update=noted) if run.id == job.run.id else run for run in self.outcome.runs]

    def stored(self, run: StoredRun | Job | None) -> StoredRun | None:
        return self.store.open(self.store.find(run.run.id)) if isinstance(run, Job) else run

    def conclude(self) -> None:
        """An alias such as gpt-5-mini may come to stand for another model, and scores then move by themselves."""
        self.journal.commit()
        for name, model in self.setting.models.opened.items():
            if now := sorted(model.answered_as):
                before = self.store.note_answering_models(model.endpoint, now)
                if (before and before != now) or len(now) > 1:
                    earlier = f", and as {', '.join(before)} the time before" if before else ""
                    self.outcome.warnings.append(f"The model {name} answered as {', '.join(now)}{earlier}.")
        self.outcome.warnings += dict.fromkeys(one for runner in self.runners.values() for one in runner.warnings)
        self.concluded = True

    def _leave_resumable(self, error: BaseException) -> None:
        if self.build is None:
            return
        if isinstance(error, UserError):
            error.too_late = True
        fault = isinstance(error, Exception)
        reason = self.loaded.secrets.in_messages(f"{type(error).__name__}: {error}") if fault else "It was interrupted."
        with suppress(Exception):  # If the disk itself is at fault, a run counts as ended all the same.
            self.journal.commit()
            self.build.lock.save()
            for runner in self.runners.values():
                if runner.run.status == "running":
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
