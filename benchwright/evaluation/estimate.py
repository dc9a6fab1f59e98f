"""The calls and cost that a run would need."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel

from benchwright.benchmark.case import Case
from benchwright.benchmark.version import Benchmark
from benchwright.config.endpoints import BudgetOptions
from benchwright.criteria.base import Criterion
from benchwright.errors import CaseFailed
from benchwright.evaluation.plan import Job
from benchwright.models.line import GUESSED_COMPLETION_TOKENS
from benchwright.setting import PlannedCall, Setting
from benchwright.targets.base import Question

_CHUNK = 5000


class StepEstimate(BaseModel):
    target: str
    """Or `benchmark`, for a step of the build."""
    step: str
    """A step's or a criterion's name, or `target`."""
    calls: int = 0
    cached: int = 0
    tokens: int = 0
    usd: float | None = 0


class Estimate(BaseModel):
    """Judgments that are in the cache will cost nothing, but they are known only once the outputs are."""

    cases: int
    """Once the benchmark is built, before validation."""
    calls: int
    tokens: int
    usd: float | None
    steps: list[StepEstimate]

    def over(self, budget: BudgetOptions) -> list[str]:
        caps = {"calls": (self.calls, budget.calls), "usd": (self.usd or 0, budget.usd)}
        return [
            f"A run may need more than budget.{name} allows, and would then stop early."
            for name, (needed, cap) in caps.items()
            if cap is not None and needed > cap
        ]


class Planned(NamedTuple):
    target: str
    step: str
    call: PlannedCall
    times: int
    cached: int = 0


def estimate(planned: Iterable[Planned], cases: int, setting: Setting) -> Estimate:
    steps: dict[tuple[str, str], StepEstimate] = {}
    for target, step, call, times, cached in planned:
        if (target, step) not in steps:
            steps[target, step] = StepEstimate(target=target, step=step)
        steps[target, step].cached += cached
        _add(steps[target, step], call, times, setting)
    costs = [step.usd for step in steps.values()]
    return Estimate(
        cases=cases,
        calls=sum(step.calls for step in steps.values()),
        tokens=sum(step.tokens for step in steps.values()),
        usd=None if None in costs else sum(filter(None, costs)),
        steps=list(steps.values()),
    )


def planned_for_runs(jobs: list[Job], criteria: dict[str, Criterion], benchmark: Benchmark) -> Iterator[Planned]:
    for job in jobs:
        label = f"{job.run.target} (baseline)" if job.run.stands_in and not job.criteria else job.run.target
        for start in range(0, job.run.cases, _CHUNK):
            for case in benchmark.cases(start, min(start + _CHUNK, job.run.cases)):
                yield from (
                    Planned(label, name, call, job.run.repetitions)
                    for name, call in _calls(job, job.criteria or criteria, case)
                )


def _calls(job: Job, criteria: dict[str, Criterion], case: Case) -> list[tuple[str, PlannedCall]]:
    calls = []
    with suppress(CaseFailed):  # A case that cannot fill the target's template costs nothing.
        if job.target and job.target.plan:
            calls.append(("target", job.target.plan(Question(case.id, 1, case.inputs))))
        for name, criterion in criteria.items():
            if name not in job.kept_criteria and not criterion.exemption(case):
                calls += [(name, call) for call in criterion.plan(case)]
    return calls


def _add(step: StepEstimate, call: PlannedCall, times: int, setting: Setting) -> None:
    step.calls += times
    if call.model:
        line = setting.model(call.model).line
        completion_tokens = min(line.max_tokens or GUESSED_COMPLETION_TOKENS, GUESSED_COMPLETION_TOKENS)
        step.tokens += times * (call.prompt_tokens + completion_tokens)
        cost = line.price.of(call.prompt_tokens, completion_tokens) if line.price else None
        step.usd = None if cost is None or step.usd is None else step.usd + times * cost
