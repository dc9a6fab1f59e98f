"""A benchmark from its mapped cases, its edits and its lock file. Whoever walks the stages makes what is missing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchwright.benchmark.edits import Edit, Overlay
from benchwright.benchmark.table import CaseTable
from benchwright.benchmark.version import Benchmark
from benchwright.building.checks import Checks
from benchwright.building.drafts import Drafts
from benchwright.building.report import BuildReport
from benchwright.building.stage import SAMPLE_ROWS, StepStage
from benchwright.config.pipeline import Config
from benchwright.errors import OptionPath, Problem, UserError, collecting, suggest
from benchwright.setting import Setting
from benchwright.store.builds import Builds
from benchwright.tables.cells import fold
from benchwright.text import count
from benchwright.tools.base import Bench, Step
from benchwright.tools.lock import Lock

Stage = StepStage | Checks

MAX_TOP_UPS = 50
FUTILE_ROWS = 30
"""When validation has removed so many new rows in a row, topping up is given up."""


@dataclass
class Recipe:
    config: Config
    mapped: CaseTable
    edits: list[Edit]
    edits_file: Path
    setting: Setting
    store: Builds
    drafts: Drafts


class Build:
    def __init__(
        self, recipe: Recipe, lock: Lock, *, pretend: bool = False, sampled: Mapping[str, bool] | None = None
    ) -> None:
        """`sampled` names the steps up to the one to sample, and says of each whether it is tried on a few rows."""
        self.recipe, self.lock, self._pretend, self._sampled = recipe, lock, pretend, sampled
        self.table = recipe.mapped
        self.report = BuildReport()
        self.warnings: list[str] = []
        self.loose_edits: list[Problem] = []
        self.walked: list[Stage] = []
        self._finished = False

    @cached_property
    def benchmark(self) -> Benchmark:
        return self.table.freeze(self.recipe.config.name)

    def walk(self) -> "Build":
        """With no call: what the lock file lacks stays missing."""
        for _ in self.stages():
            pass
        return self

    def stages(self) -> Iterator[Stage]:
        """A stage is laid over the table when the next is asked for. A finished build only goes through them again."""
        if self._finished:
            yield from self.walked
            return
        totals = [(step.name, total) for step in self.recipe.config.generate if (total := getattr(step, "total", None))]
        name, total = totals[-1] if totals and self._sampled is None else ("", 0)
        more = futile = 0
        yield from self._once({})
        for _ in range(MAX_TOP_UPS):
            if (short := total - len(self.table)) <= 0 or not self.report.complete or futile >= FUTILE_ROWS:
                break
            more += short
            yield from self._once({name: more})
            futile = futile + short if total - len(self.table) >= short else 0
        if total > len(self.table) and self.report.complete:
            report = next(step for step in self.report.steps if step.step == name)
            report.missing, report.rejected["removed by validation"] = (
                total - len(self.table),
                more + total - len(self.table),
            )
        if total and not self.report.complete:
            self.loose_edits = []  # Their cases may be among the rows still to come.
        self._finished = True

    def _once(self, more: dict[str, int]) -> Iterator[Stage]:
        recipe, config = self.recipe, self.recipe.config
        changing = recipe.edits or config.steps or config.validation.expectations
        self.table = recipe.mapped.copy() if changing else recipe.mapped
        self.report, self.warnings, self.walked = BuildReport(), [], []
        overlay = Overlay(recipe.edits, recipe.edits_file, self.table)
        problems: list[Problem] = []

        # Expectations come before validators, so that what they drop costs no call, unless they read a verdict.
        verdicts = {key for step in config.validation.validators for key in step.writes()}
        expectations = list(enumerate(config.validation.expectations))
        late = [(at, expectation) for at, expectation in expectations if verdicts.intersection(expectation.keys)]
        early = [pair for pair in expectations if pair not in late]
        generating = len(config.generate)
        for steps, checks in ((config.steps[:generating], early), (config.steps[generating:], late)):
            for option, step in steps:
                if not self.report.awaits_approval and (self._sampled is None or step.name in self._sampled):
                    yield from self._step(option, step, overlay, more.get(step.name, 0), problems)
            if checks and self._sampled is None and not self.report.awaits_approval:
                self.walked.append(stage := Checks(checks, self.table, recipe.store, final=self.report.complete))
                yield stage
                with collecting(problems):
                    self.report.expectations += stage.run()

        if self._sampled is None and not self.report.awaits_approval:
            problems += self._unknown_group_keys()
            self.loose_edits = overlay.problems() if self._pretend or self.report.complete else []
        if problems:
            raise UserError(*problems)
        if overlay.overruled:
            cells = ", ".join(overlay.overruled[:3])
            self.warnings.append(
                f"{count(len(overlay.overruled), 'edit')} win over a source that has changed since: {cells}"
            )
        if self.table.left_out and not len(self.table) and self.report.complete:
            self.warnings.append("Every case was left out, so the benchmark is empty.")
        self.report.left_out = self.table.left_out
        self.report.stopped = recipe.setting.gateway.stopped

    def _step(
        self, option: OptionPath, step: Step, overlay: Overlay, more: int, problems: list[Problem]
    ) -> Iterator[Stage]:
        for key, role in step.writes().items():
            if role:
                self.table.add_key(key, role)
        overlay.apply()
        tried = self._sampled is not None and self._sampled[step.name]
        awaits_rows = bool(problems) or any(
            report.missing and report.tool == "augmenter" for report in self.report.steps
        )
        bench = Bench(
            self.table,
            self.lock,
            overlay.touched,
            self.recipe.setting,
            awaits_rows,
            SAMPLE_ROWS if tried else None,
            more,
        )
        with collecting(problems, *option):
            if any(report.step == step.name for report in self.report.steps):
                raise UserError(Problem("another step has this name.", ("name",)))
            stage = StepStage(step, bench, self.recipe.drafts, to_make=tried or self._sampled is None)
            self.report.steps.append(stage.report)
            self.walked.append(stage)
            yield stage
            stage.work.apply(pretend=self._pretend)
            stage.report.made = self.lock.made[step.name]
            self.warnings += stage.work.warnings
            overlay.apply()

    def _unknown_group_keys(self) -> list[Problem]:
        keys = self.table.keys
        return [
            Problem(f'no key is named "{name}". {suggest(name, keys, "keys")}', ("map", "group", at))
            for at, name in enumerate(self.recipe.config.map.group or [])
            if fold(name) not in map(fold, keys)
        ]
