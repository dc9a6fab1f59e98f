"""Each shard's part of the cases, the budget and a target's concurrency."""

import asyncio
from dataclasses import replace
from itertools import pairwise

from benchwright.config.endpoints import BudgetOptions
from benchwright.evaluation.plan import new_id
from benchwright.models.calls import Trace
from benchwright.store.run import Run
from benchwright.store.shards import Shard
from benchwright.targets.base import Outputs, Question, ReadyTarget


def split(runs: list[Run], shards: int, budget: BudgetOptions, parent: str) -> list[Shard]:
    cases = runs[0].cases
    shards = min(shards, cases)
    return [
        Shard(
            id=new_id(),
            parent=parent,
            runs=[run.id for run in runs],
            first=first,
            stop=stop,
            of=shards,
            budget=BudgetOptions(
                calls=budget.calls and budget.calls * stop // cases - budget.calls * first // cases,
                usd=budget.usd and budget.usd * (stop - first) / cases,
            ),
        )
        for first, stop in pairwise(cases * number // shards for number in range(shards + 1))
    ]


def successor(lost: Shard) -> Shard:
    """It has what is left of the budget."""
    order = lost.model_dump(include={"parent", "runs", "first", "stop", "of"})
    return Shard(id=new_id(), budget=lost.budget.less(lost.usage.calls, lost.budgeted_usd), **order)


def part_of(target: ReadyTarget, shards: int) -> ReadyTarget:
    slots = asyncio.Semaphore(concurrency := max(1, target.concurrency // shards))

    async def answer(question: Question, trace: Trace) -> Outputs:
        async with slots:
            return await target.answer(question, trace)

    return replace(target, answer=answer, concurrency=concurrency)
