"""Running deployments without a work pool: Prefect's runner, which starts a process for each flow run."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from uuid import UUID

from prefect.client.orchestration import get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.runner import Runner

from benchwright.environment import poll_seconds


class _Applied(RunnerDeployment):
    """One that is on the server already."""

    id: UUID

    async def aapply(self, *_: Any, **__: Any) -> UUID:
        return self.id


class Launcher(Runner):
    def __init__(self, at_once: int) -> None:
        # With no prefetch, a scheduled run takes no place while it waits for its time.
        super().__init__("benchwright", poll_seconds(), prefetch_seconds=0, limit=at_once, pause_on_shutdown=False)
        self._taken: set[UUID] = set()

    def handle_sigterm(self, *_: Any, **__: Any) -> None:
        """That is the service's to handle."""

    async def take_on(self, deployments: Iterable[tuple[str, UUID]]) -> None:
        async with get_client() as client:
            for name, deployment in deployments:
                if deployment not in self._taken:
                    await client.resume_deployment(deployment)
                    await self.aadd_deployment(_Applied(name=name, id=deployment))
                    self._taken.add(deployment)

    async def close(self) -> None:
        """Runs that are under way are left resumable. Schedules pause, or a backlog would await the next start."""
        if self.started:
            await self.astop()
        async with asyncio.timeout(10), get_client() as client:
            for deployment in self._taken:
                with suppress(ObjectNotFound):
                    await client.pause_deployment(deployment)
