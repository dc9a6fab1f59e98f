"""One config's builds: the survey that spends nothing, and the one that makes what the survey found missing."""

from functools import cached_property
from pathlib import Path

from benchwright.benchmark.editing import Editor
from benchwright.benchmark.edits import Edit
from benchwright.benchmark.ingest import ingest
from benchwright.benchmark.mapping import map_cases
from benchwright.benchmark.records import beside, read_records
from benchwright.building.build import Build, Recipe
from benchwright.building.drafts import Drafts
from benchwright.building.request import BuildRequest
from benchwright.building.stage import SAMPLE_ROWS, StepStage
from benchwright.config.load import LoadedConfig
from benchwright.errors import Problem, UserError
from benchwright.provenance import current_commit, current_user
from benchwright.setting import Setting
from benchwright.store.store import Store
from benchwright.tools.lock import Lock


class Builder:
    def __init__(self, loaded: LoadedConfig, setting: Setting, store: Store) -> None:
        self._loaded, self._setting, self._store = loaded, setting, store
        self.drafts = Drafts(loaded, store.builds)
        self.request = BuildRequest()

    @cached_property
    def recipe(self) -> Recipe:
        config, edits_file = self._loaded.config, beside(self._loaded.path, "edits")
        criteria = config.evaluate.criteria.values() if config.evaluate else []
        database_keys = [key for criterion in criteria for key in criterion.database_keys()]
        mapped = map_cases(ingest(config.ingest, config.map), config.map, database_keys=database_keys)
        edits = read_records(edits_file, Edit)
        return Recipe(config, mapped, edits, edits_file, self._setting, self._store.builds, self.drafts)

    @cached_property
    def lock(self) -> Lock:
        lock = Lock.read(beside(self._loaded.path, "lock"))
        for name in dict.fromkeys(self.request.refresh):
            lock.refresh(self._loaded.config.step(name)[1].name)
        return lock

    @cached_property
    def survey(self) -> Build:
        """With stand-ins for what is missing. If nothing is, it is the build."""
        return Build(self.recipe, self.lock.scratch(), pretend=True).walk()

    @cached_property
    def as_it_stands(self) -> Build:
        """Without what is missing."""
        return self.survey if self.survey.report.complete else Build(self.recipe, self.lock.scratch()).walk()

    def surveyed(self, name: str) -> StepStage:
        self._loaded.config.step(name)
        return next(stage for stage in self.survey.walked if isinstance(stage, StepStage) and stage.step.name == name)

    def prepare(self, problems: list[Problem], sample: str | None = None) -> None:
        """Finds what would keep the build from finishing, and opens the models that it needs."""
        problems += self.survey.loose_edits
        steps = self._loaded.config.steps
        missing = {report.step: report.missing for report in self.survey.report.steps if report.missing}
        if self.request.frozen:
            lacks = f"--frozen, and {self.lock.path} lacks"
            problems += [
                Problem(
                    f"{lacks} {missing[step.name]:,} of its cases. Run `benchwright build`, and commit that file.",
                    option,
                )
                for option, step in steps
                if step.name in missing
            ]
        elif missing:
            tried = self._tried_for(sample) if sample else dict.fromkeys((step.name for _, step in steps), True)
            self._setting.models.open(
                [model for _, step in steps if tried.get(step.name) for model in step.models()], problems
            )

    def build(self) -> Build:
        return (
            self.survey if self.survey.report.complete and not self.request.refresh else Build(self.recipe, self.lock)
        )

    def sample(self, name: str) -> Build:
        return Build(self.recipe, self.lock.scratch(), sampled=self._tried_for(name))

    def _tried_for(self, name: str) -> dict[str, bool]:
        """The step, and those before it that have yet to make what it reads."""
        target = self.surveyed(name)
        stages = [
            stage for stage in self.survey.walked[: self.survey.walked.index(target)] if isinstance(stage, StepStage)
        ]
        tried, read = {name: True}, set(target.work.reads)
        for stage in reversed(stages):
            brings_rows = stage.step.kind == "augmenter" and len(self.recipe.mapped) < SAMPLE_ROWS
            tried[stage.step.name] = bool(stage.report.missing and (brings_rows or read & stage.step.writes().keys()))
            read.update(stage.work.reads if tried[stage.step.name] else ())
        return tried

    def keep(self, build: Build) -> None:
        """Stores the version, if the build gave one."""
        self._store.builds.save_validations()
        if not build.report.complete or build.report.stopping:
            return
        self._store.builds.add(build.benchmark, current_user(), current_commit(self._setting.folder))
        if not self.request.frozen and not self._loaded.locator.overridden:
            self.lock.keep_only([step.name for _, step in self._loaded.config.steps])
            self.lock.save()

    def approve(self, name: str, user: str | None = None) -> Path | None:
        step = self._loaded.config.step(name)[1]
        self.drafts.approve(step, step.fingerprint(self._setting), self.lock, user or current_user())
        return self.lock.path

    def editor(self) -> Editor:
        if self._loaded.problems:
            raise UserError(*self._loaded.problems)
        return Editor(self.recipe.edits, self.recipe.mapped, self.as_it_stands.table, current_user())
