"""One config's builds: the survey that spends nothing, and the one that makes what the survey found missing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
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
from benchwright.tables.files import check_place
from benchwright.tools.base import Step
from benchwright.tools.lock import Lock


class Builder:
    def __init__(self, loaded: LoadedConfig, setting: Setting, store: Store) -> None:
        self._loaded, self._setting, self._store = loaded, setting, store
        self.drafts = Drafts(loaded, setting, store.builds)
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

    def foreseen(self) -> Iterator[StepStage]:
        """The steps with something to make, each before it is laid over the table. Nothing done to them lasts."""
        if not self.survey.report.complete:
            stages = Build(self.recipe, self.lock.scratch(), pretend=True).stages()
            yield from (stage for stage in stages if isinstance(stage, StepStage) and stage.report.missing)

    def prepare(self, problems: list[Problem], sample: str | None = None) -> None:
        """Finds what would keep the build from finishing, and opens the models that it needs."""
        if self.request.frozen and self.request.refresh:
            raise UserError("--refresh generates, and --frozen refuses to. Give one of the two.")
        problems += self.survey.loose_edits
        steps = self._loaded.config.steps
        missing = {report.step: report.missing for report in self.survey.report.steps if report.missing}
        calling: list[Step] = []
        if sample:
            tried = self._tried_for(sample)
            calling = [step for _, step in steps if step.name in tried and step.name in missing]
        elif self.request.frozen:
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
            check_place(beside(self._loaded.path, "lock"))
            # New verdicts may leave room for more rows, and those pass through every step after their own.
            topping_up = False
            for _, step in steps:
                topping_up |= bool(getattr(step, "total", None))
                calling += [step] if topping_up or step.name in missing else []
        self._setting.models.open([model for step in calling for model in step.models()], problems)

    def build(self) -> Build:
        if self.survey.report.complete and not self.request.refresh:
            return self.survey
        self.lock.save()  # A refresh, so that a build which goes on after this one asks the cache for the same replies.
        return Build(self.recipe, self.lock)

    def sample(self, name: str) -> Build:
        tried, config = self._tried_for(name), self.recipe.config

        def narrowed(steps: Sequence[Step]) -> list[Step]:
            return [step.for_sample(tried[step.name]) if step.name in tried else step for step in steps]

        validation = config.validation.model_copy(update={"validators": narrowed(config.validation.validators)})
        config = config.model_copy(update={"generate": narrowed(config.generate), "validation": validation})
        names = [step.name for _, step in config.steps]
        sampled = {one: one in tried for one in names[: names.index(name) + 1]}
        return Build(replace(self.recipe, config=config), self.lock.scratch(), sampled=sampled)

    def _tried_for(self, name: str) -> dict[str, set[str]]:
        """The step and those before it that have yet to make what its sample reads, each with the cases to try."""
        self._loaded.config.step(name)
        works = [stage.work for stage in self.survey.walked if isinstance(stage, StepStage)]
        *earlier, target = works[: [work.step.name for work in works].index(name) + 1]
        tried = {name: set(list(target.cases())[:SAMPLE_ROWS])}
        cases, keys = tried[name] | target.made_from(tried[name]), set(target.reads)
        for work in reversed(earlier):
            lacking = any(not done and case_id in cases for case_id, done in work.cases().items())
            if lacking and (work.step.kind == "augmenter" or keys & work.step.writes().keys()):
                tried[work.step.name] = cases
                keys.update(work.reads)
            cases = cases | work.made_from(cases)
        return tried

    def keep(self, build: Build) -> None:
        """Stores the version, if the build gave one."""
        self._store.builds.save_validations()
        if not build.report.complete or build.report.stopping:
            return
        self._store.builds.add(build.benchmark, current_user(), current_commit(self._setting.folder))
        if not self.request.frozen and not self._loaded.locator.overridden:
            self.lock.take_changes(build.lock)
            self.lock.keep_only([step.name for _, step in self._loaded.config.steps])
            self.lock.save()

    def approve(self, name: str, user: str | None = None) -> Path | None:
        step = self._loaded.config.step(name)[1]
        self.drafts.approve(step, step.fingerprint(self._setting), self.lock, user or current_user())
        return self.lock.path

    def editor(self, user: str | None = None) -> Editor:
        if self._loaded.problems:
            raise UserError(*self._loaded.problems)
        return Editor(self.recipe.edits, self.recipe.mapped, self.as_it_stands.table, user or current_user())
