"""From a config and a request to the runs that will be made. Nothing here spends or stores."""

import os
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchwright.analysis.pairing import PAIRWISE
from benchwright.benchmark.version import Benchmark
from benchwright.config.gates import Gates
from benchwright.config.load import LoadedConfig
from benchwright.config.pipeline import CompareOptions, EvaluateOptions
from benchwright.criteria.base import Criterion
from benchwright.criteria.rubric import Rubric
from benchwright.errors import Problem, UserError, collecting, suggest
from benchwright.evaluation import resuming
from benchwright.evaluation.baselines import Outputs, changed_criteria, find_baseline, same_questions
from benchwright.evaluation.readiness import check_criteria, check_criterion, prepare_parts
from benchwright.evaluation.request import RunRequest
from benchwright.provenance import commit_author, current_commit, current_user
from benchwright.setting import Setting
from benchwright.store.run import BenchmarkInfo, CriterionDefinition, RubricRecord, Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.targets.base import ReadyTarget
from benchwright.text import digest


@dataclass
class Job:
    """One run to make."""

    run: Run
    target: ReadyTarget | None
    source: Outputs | None = None
    """The run whose outputs it starts from."""
    kept_criteria: list[str] = field(default_factory=list)
    """Those whose results it takes over from the source too."""
    resumes: Run | None = None
    baseline: "StoredRun | Job | None" = None
    criteria: dict[str, Criterion] | None = None
    """In place of the config's."""


def new_id() -> str:
    return secrets.token_hex(5)


def describe(benchmark: Benchmark) -> BenchmarkInfo:
    return BenchmarkInfo(name=benchmark.name, version=benchmark.version, cases=len(benchmark))


def definition_of(criterion: Criterion, setting: Setting) -> CriterionDefinition:
    definition = CriterionDefinition(
        type=criterion.type,
        fingerprint=criterion.fingerprint(setting),
        data=None if (data := criterion.data(setting)) is None else digest(data),
        weight=criterion.weight,
        outputs=[criterion.output_names(output)[0] for output in criterion.reads_outputs],
        metadata=[key for key in criterion.case_keys() if setting.keys.get(key) == "metadata"],
        verdicts=criterion.verdict_outputs(),
        is_opinion=criterion.is_opinion,
    )
    if isinstance(criterion, Rubric):
        definition.rubric = RubricRecord(text=criterion.text, levels=list(criterion.scores), model=criterion.model)
    return definition


class Planner:
    def __init__(
        self, loaded: LoadedConfig, evaluate: EvaluateOptions, setting: Setting, store: Store, request: RunRequest
    ) -> None:
        self._loaded, self._evaluate, self._setting, self._store, self._request = (
            loaded,
            evaluate,
            setting,
            store,
            request,
        )
        self._config_file = os.path.relpath(loaded.path.resolve(), store.workspace.project)
        self.names = request.targets or list(evaluate.targets)
        """The targets that will be called."""
        self._targets: dict[str, ReadyTarget] = {}
        self._earlier: list[Run] = []
        self._source: StoredRun | None = None
        self._checked_against: Benchmark | None = None

    async def prepare(self, problems: list[Problem], *, keys_known: bool) -> None:
        request, targets = self._request, self._evaluate.targets
        if (unknown := [name for name in request.targets if name not in targets]) and not problems:
            raise UserError(f'--target: there is no "{unknown[0]}". {suggest(unknown[0], targets, "targets")}')
        # A command that ended while it was generating has no run yet. The lock file is where it goes on from.
        if request.resume and not problems and self._setting.benchmark is not None:
            self._earlier = self._to_resume(request)
        self._source = self._store.open(request.outputs_from) if request.outputs_from else None
        if self._source or self._earlier:
            self.names = [run.target for run in self._earlier if not run.outputs_from]
        self._targets = await prepare_parts(self._evaluate, self.names, self._setting, problems)
        check_criteria(self._evaluate, self._targets, self._setting, problems, keys_known=keys_known)
        if judge := self._loaded.config.compare and self._loaded.config.compare.pairwise:
            self._setting.models.open(judge.models(), problems)
            with collecting(problems, "compare", "pairwise"):
                if PAIRWISE in self._evaluate.criteria:
                    raise UserError(f'a criterion is named "{PAIRWISE}" too. Rename it.')
                check_criterion(judge, self._targets, self._setting, keys_known=keys_known)
        self._checked_against = self._setting.benchmark

    def plan(self, problems: list[Problem]) -> list[Job]:
        """Once the benchmark is built."""
        benchmark, request = self._setting.benchmark, self._request
        assert benchmark is not None
        if benchmark is not self._checked_against:
            check_criteria(self._evaluate, self._targets, self._setting, problems, keys_known=True)
        if problems:
            return []
        if self._earlier:
            blank = self._blank_run(benchmark, request.limit)
            jobs = [self._resumed(run, blank, self._targets.get(run.target)) for run in self._earlier]
        elif self._source:
            jobs = [self._from_outputs(self._source, self._blank_run(benchmark, request.limit))]
        else:
            jobs = self.fresh_jobs(benchmark)
        order = list(self._evaluate.targets)
        jobs.sort(key=lambda job: order.index(job.run.target) if job.run.target in order else 0)
        with collecting(problems, *(() if request.baseline else ("compare", "baseline"))):
            self._find_baselines(jobs, request.baseline)
        # So that `latest` is always the same one of a command's runs: the last that is compared, or else the last.
        for place, job in enumerate([] if self._earlier else sorted(jobs, key=lambda job: bool(job.run.gates))):
            job.run.started_at += timedelta(microseconds=place)
        return jobs

    async def inspect(self) -> None:
        """Raises what only `check` looks for."""
        problems: list[Problem] = []
        for name, criterion in self._evaluate.criteria.items():
            with collecting(problems, "evaluate", "criteria", name):
                raise UserError(*await criterion.inspect(self._setting))
        if problems:
            raise self._loaded.locator.error(problems)

    def fresh_jobs(self, benchmark: Benchmark) -> list[Job]:
        blank = self._blank_run(benchmark, self._request.limit)
        return [Job(self._run_of(blank, name, target), target) for name, target in self._targets.items()]

    def _blank_run(self, benchmark: Benchmark, limit: int | None) -> Run:
        if not len(benchmark):
            raise UserError(Problem("the benchmark has no cases to evaluate.", ("ingest",)))
        return Run(
            id=new_id(),
            target="unnamed",
            pipeline=benchmark.name,
            benchmark=describe(benchmark),
            cases=min(len(benchmark), limit or len(benchmark)),
            repetitions=self._evaluate.repetitions,
            started_at=datetime.now(UTC),
            user=current_user(),
            commit=current_commit(self._setting.folder),
            author=commit_author(self._setting.folder),
            invocation=new_id(),
            config_file=self._config_file,
            config=self._loaded.written,
            target_fingerprint="",
            definitions={name: definition_of(one, self._setting) for name, one in self._evaluate.criteria.items()},
            max_errors=self._evaluate.max_errors,
        )

    def _run_of(self, blank: Run, name: str, target: ReadyTarget | None) -> Run:
        run = blank.model_copy(update={"id": new_id(), "target": name}, deep=True)
        if target:
            run.target_fingerprint = digest([self._evaluate.targets[name].type, target.identity])
        return run

    def _to_resume(self, request: RunRequest) -> list[Run]:
        earlier = resuming.last_unfinished(
            self._loaded.config.name, self._config_file, set(self._evaluate.targets), self._store
        )
        self._setting.cleanup.enter_context(self._store.claim(earlier[0].invocation))
        other_limit = request.limit and min(request.limit, earlier[0].benchmark.cases) != earlier[0].cases
        other_targets = request.targets and set(request.targets) != {run.target for run in earlier}
        if other_limit or other_targets or (request.outputs_from and not earlier[0].outputs_from):
            raise UserError(f"--resume continues run {earlier[0].id} as it began. Leave out the other options.")
        return earlier

    def _resumed(self, earlier: Run, blank: Run, target: ReadyTarget | None) -> Job:
        now = self._run_of(blank, earlier.target, target)
        if earlier.outputs_from:
            now.repetitions = earlier.repetitions
        resuming.check_unchanged(earlier, now)
        if not resuming.has_work_left(earlier):
            return Job(earlier, None, resumes=earlier)
        for name, definition in now.definitions.items():
            definition.answered_by = earlier.definitions[name].answered_by
        anew = ("status", "stopped", "finished_at", "criteria", "overall", "config", "max_errors", "definitions")
        run = earlier.model_copy(update={name: getattr(now, name) for name in anew})
        source = self._store.open(earlier) if earlier.finished_at else None
        return Job(run, target, source, list(run.definitions), resumes=earlier)

    def _from_outputs(self, source: StoredRun, blank: Run) -> Job:
        run = self._run_of(blank, source.run.target, None)
        run.outputs_from, run.repetitions = source.run.id, source.run.repetitions
        if source.run.limited:
            run.cases = min(run.cases, source.run.cases)
        self._require_shared_case(source, run, whole_case=False)
        # What a judge said stands, even where no cache has it. The rest costs nothing, or reads live data.
        changed = changed_criteria(source.run, run)
        kept = [name for name, one in self._evaluate.criteria.items() if one.models() and name not in changed]
        for name in kept:
            run.definitions[name].answered_by = source.run.definitions[name].answered_by
        return Job(run, None, source, kept)

    def _find_baselines(self, jobs: list[Job], asked: str | None) -> None:
        options = self._loaded.config.compare or (CompareOptions() if asked else None)
        if options is None:
            return
        # A path on the command line is relative to where it was typed.
        reference, folder = (asked, Path()) if asked else (options.baseline, self._setting.folder)
        sibling = next((job for job in jobs if job.run.target == reference and not job.run.outputs_from), None)
        if sibling and len(self._evaluate.targets) == 1:
            raise UserError(f'"{reference}" is the only target, so nothing would be compared with it.')
        for job in jobs:
            if job is sibling:
                # A candidate that beats a poor baseline must pass. Run by itself, the baseline is held to its scores.
                alone = len(jobs) == 1 and options.gates.min_score
                job.run.gates = Gates(regression=False, min_score=options.gates.min_score) if alone else None
            else:
                job.run.gates = options.gates
                job.baseline = sibling or find_baseline(reference, folder, job.run, self._evaluate.targets, self._store)
            if isinstance(job.baseline, StoredRun):
                self._require_shared_case(
                    job.baseline, job.run, whole_case=not changed_criteria(job.baseline.run, job.run)
                )

    def _require_shared_case(self, stored: StoredRun, run: Run, *, whole_case: bool) -> None:
        benchmark = self._setting.benchmark
        assert benchmark is not None
        for _, case, attempt in same_questions(stored, benchmark, run.cases):
            if not whole_case or case.fingerprint == attempt.case.fingerprint:
                return
        raise UserError(
            f"run {stored.run.id} shares no unchanged case with this benchmark. "
            "To start afresh, run with --set compare= and approve that run."
        )
