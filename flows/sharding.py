"""One command's runs as several flow runs on a work pool. This side orders them and waits; `shard.py` is the other."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from uuid import UUID

from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import State
from prefect.client.schemas.responses import DeploymentResponse
from prefect.deployments import arun_deployment
from prefect.exceptions import ObjectNotFound
from prefect.logging import get_run_logger
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled

from benchwright.environment import poll_seconds
from benchwright.evaluation.plan import new_id
from benchwright.evaluation.runner import Runner
from benchwright.evaluation.sharing import split, successor
from benchwright.flows.history import close_if_open
from benchwright.flows.pulling import clones
from benchwright.pushes.checkout import checked_out
from benchwright.session import Session
from benchwright.store.shards import Shard, Shards

TRIES = 3
START_SECONDS = 600
"""From when a worker takes a shard until it must be at work. An image may have to be pulled."""
RUN_FLOW = "run"


@dataclass
class Sharding:
    session: Session
    deployment: DeploymentResponse
    config: str
    runners: list[Runner]

    async def run(self) -> None:
        session, runs = self.session, [runner.run for runner in self.runners]
        shards = split(runs, session.config.shards, session.setting.gateway.budget.left, parent := new_id())
        with session.store.claim(parent):
            async with asyncio.TaskGroup() as following:
                for shard in shards:
                    following.create_task(self._see_through(shard))

    async def _see_through(self, shard: Shard) -> None:
        """A shard that is lost is ordered again, and then does only what the journal lacks."""
        for _ in range(TRIES):
            shard, state = await self._try(shard)
            self._take_report(shard)
            if shard.finished:
                return None
            if state and (state.is_failed() or state.is_cancelled() or state.is_cancelling()):
                return self._stop(f"The shard of {shard.cases} ended: {state.message or state.name}")
            get_run_logger().warning(f"The shard of {shard.cases} was lost.")
            shard = successor(shard)
        return self._stop(f"The shard of {shard.cases} was lost {TRIES} times.")

    async def _try(self, shard: Shard) -> tuple[Shard, State[object] | None]:
        """Its last report, and its flow run's state."""
        shards, database = Shards(self.session.store), self.session.store.database
        shards.add(shard)
        commit = checked_out.get() or (self.runners[0].run.commit if clones(self.deployment) else None)
        parameters = {"config": self.config, "shard": shard.id, "commit": commit}
        started = await arun_deployment(self.deployment.id, parameters=parameters, timeout=0)
        taken = time.monotonic()
        try:
            while True:
                await asyncio.sleep(poll_seconds())
                # In this order: one that has begun and is not at work has made its last report.
                began, at_work = shard.began, database.is_claimed(shard.id)
                shard = shards.find(shard.id) or shard
                for runner in self.runners:
                    runner.note_done(shard.first, shard.done.get(runner.run.id, 0))
                if shard.finished:
                    return shard, None
                if at_work:
                    continue
                state = await _state_of(started.id)
                taken = taken if state and not state.is_scheduled() else time.monotonic()
                if began or (state and state.is_final()) or time.monotonic() - taken > START_SECONDS:
                    await close_if_open(started.id)
                    return shard, state
        except asyncio.CancelledError:
            if not shard.began:  # The others end by themselves, once they are no longer wanted.
                with suppress(Exception):
                    async with asyncio.timeout(5), get_client() as client:
                        await client.set_flow_run_state(started.id, Cancelled(), force=True)
            raise
        finally:
            shards.remove(shard)

    def _take_report(self, shard: Shard) -> None:
        setting = self.session.setting
        setting.gateway.usage.include(shard.usage)
        setting.gateway.budget.charge(shard.usage.calls, shard.budgeted_usd)
        for name, model in setting.models.opened.items():
            model.answered_as |= shard.answered_as.get(name, set())
            model.judged_as |= shard.judged_as.get(name, set())
        self.session.outcome.warnings += [one for one in shard.warnings if one not in self.session.outcome.warnings]
        for runner in self.runners:
            runner.examiner.stopped = runner.examiner.stopped or shard.stopped.get(runner.run.id)

    def _stop(self, reason: str) -> None:
        for runner in self.runners:
            runner.examiner.stopped = runner.examiner.stopped or reason


async def sharding_of(session: Session, runners: list[Runner]) -> Sharding | None:
    """None where this process is to do the work."""
    if session.config.shards == 1 or not runners or any(one.run.outputs_from or one.run.stands_in for one in runners):
        return None
    found, own = None, deployment.id if flow_run.flow_name == RUN_FLOW else None
    async with get_client() as client:
        with suppress(ObjectNotFound):
            by_name = f"{RUN_FLOW}/{session.config.name}"
            found = await (client.read_deployment(UUID(own)) if own else client.read_deployment_by_name(by_name))
    if found and found.work_pool_name and not session.loaded.locator.overridden:
        config = flow_run.parameters["config"] if own else found.parameters.get("config", runners[0].run.config_file)
        get_run_logger().info(
            notice := f"The shards go to the work pool {found.work_pool_name}, and await its workers."
        )
        session.onlooker.say(notice)
        return Sharding(session, found, config, runners)
    reason = "workers would not see --set" if found and found.work_pool_name else "it is not deployed on a work pool"
    session.outcome.warnings.append(f"The config asks for shards, but ran in one process: {reason}.")
    return None


async def _state_of(flow_run_id: UUID) -> State[object] | None:
    """None while the server does not answer. The shards go on without it."""
    try:
        async with get_client() as client:
            return (await client.read_flow_run(flow_run_id)).state
    except ObjectNotFound:
        return Cancelled(message="Its flow run was deleted.")
    except Exception:
        return None
