"""A shard at work: some cases of runs that another process has begun, and will finish."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import State
from prefect.states import Cancelled, Completed, Failed

from benchwright.environment import poll_seconds
from benchwright.errors import UserError
from benchwright.flows.batches import in_batches
from benchwright.flows.limits import sharing_limits
from benchwright.session import Session, open_session
from benchwright.store.shards import Shard, Shards
from benchwright.store.store import Store
from benchwright.tasks.evaluate import evaluate_batch
from benchwright.workspace import Workspace


@asynccontextmanager
async def at_work(shard_id: str) -> AsyncIterator[Shard]:
    store = Store(Workspace.find())
    shards = Shards(store)
    try:
        if not (shard := shards.find(shard_id)):
            advice = "Either its run has ended, or this worker lacks the run's BENCHWRIGHT_STORE."
            raise UserError(f"the store in {store.database.place} has no such shard. {advice}")
        with store.claim(shard.id):
            shard.began = True
            shards.report(shard)
            try:
                yield shard
            except UserError as error:
                shard.stopped = dict.fromkeys(shard.runs, f"The shard of {shard.cases} cannot run: {error}")
                shard.finished = True
                raise
            finally:
                shards.report(shard)
    finally:
        store.close()


async def work_on(shard: Shard, config: Path) -> State[Any]:
    budget = [f"budget.{name}={cap}" for name, cap in shard.budget if cap is not None]
    async with open_session(config, budget) as session:
        await session.join(shard)
        async with sharing_limits(session):
            working = asyncio.create_task(_evaluate(session, range(shard.first, shard.stop)))
            try:
                while not working.done() and Shards(session.store).report(_brought_up_to_date(shard, session)):
                    await asyncio.wait([working], timeout=poll_seconds())
            finally:
                working.cancel()
                await asyncio.wait([working])
                session.journal.commit()
                _brought_up_to_date(shard, session)
    if working.cancelled():
        return Cancelled(message="Its run has ended.")
    working.result()
    shard.finished = True
    return Failed(message=next(iter(shard.stopped.values()))) if shard.stopped else Completed(message=shard.cases)


async def _evaluate(session: Session, rows: range) -> None:
    async with asyncio.TaskGroup() as runs:
        for runner in session.runners.values():
            runs.create_task(in_batches(runner.batches(rows), evaluate_batch, runner.run.id, runner.run.target))


def _brought_up_to_date(shard: Shard, session: Session) -> Shard:
    gateway, models, runners = session.setting.gateway, session.setting.models.opened, session.runners
    shard.done = {run_id: runner.done for run_id, runner in runners.items()}
    shard.stopped = {run_id: one.examiner.stopped for run_id, one in runners.items() if one.examiner.stopped}
    shard.usage, shard.budgeted_usd = gateway.usage, gateway.budget.spent_usd
    shard.answered_as = {name: model.answered_as for name, model in models.items()}
    shard.judged_as = {name: model.judged_as for name, model in models.items()}
    shard.warnings = [warning for runner in runners.values() for warning in runner.warnings]
    return shard
