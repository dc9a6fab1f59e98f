"""A project's deployments on the Prefect server, and starting runs of them."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.actions import DeploymentScheduleCreate, WorkPoolCreate
from prefect.client.schemas.filters import DeploymentFilter, DeploymentFilterTags
from prefect.client.schemas.responses import DeploymentResponse
from prefect.client.schemas.schedules import CronSchedule
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.settings import get_current_settings
from prefect.workers.process import ProcessWorker

from benchwright.config.pipeline import Config
from benchwright.environment import OFFLINE
from benchwright.errors import UserError
from benchwright.flows import deployed
from benchwright.flows.artifacts import slug
from benchwright.pushes.delivery import Push
from benchwright.pushes.git import project_identity
from benchwright.text import digest
from benchwright.workspace import Workspace

_PAGE = 200


@dataclass
class Deployments:
    workspace: Workspace
    pool: str | None = None
    """The work pool that runs them. Without one, `serve` does."""
    pull_steps: list[dict[str, Any]] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    """For the pool's jobs. The server stores them, so none may be a secret."""

    @cached_property
    def _tag(self) -> str:
        """Marks those that are this project's to change and delete. The workspace's own server has no other project."""
        if get_current_settings().home.is_relative_to(self.workspace.path):
            return "benchwright"
        return f"benchwright:{digest(project_identity(self.workspace.project), 8)}"

    async def create_pool(self) -> bool:
        """A process pool, if there is none of that name. Returns whether it is new."""
        if not self.pool:
            return False
        template = ProcessWorker.get_default_base_job_template()
        async with get_client() as client:
            try:
                await client.create_work_pool(
                    WorkPoolCreate(name=self.pool, type="process", base_job_template=template)
                )
            except ObjectAlreadyExists:
                return False
        return True

    async def existing(self) -> list[DeploymentResponse]:
        own = DeploymentFilter(tags=DeploymentFilterTags(all_=[self._tag]))
        found: list[DeploymentResponse] = []
        async with get_client() as client:
            while page := await client.read_deployments(deployment_filter=own, limit=_PAGE, offset=len(found)):
                found += page
        return found

    async def of_config(self, file: str, config: Config) -> UUID:
        """Its form offers the config's own targets and steps."""
        form = deployed.run.parameters.model_dump_for_openapi()
        targets = list(config.evaluate.targets) if config.evaluate else []
        for name, choices in {"target": targets, "sample_only": [step.name for _, step in config.steps]}.items():
            if choices:
                form["properties"][name]["anyOf"] = [{"type": "string", "enum": choices}, {"type": "null"}]
        form["properties"]["config"]["enum"] = [file]
        del form["properties"]["shard"]
        crons = [CronSchedule(**config.schedule.model_dump())] if config.schedule else []
        return await self._apply(
            deployed.run,
            config.name,
            description=f"Runs `{file}`.",
            parameters={"config": file},
            parameter_openapi_schema=form,
            schedules=[DeploymentScheduleCreate(schedule=cron) for cron in crons],
        )

    async def of_pushes(self) -> tuple[str, UUID]:
        name, form = self._push_name, deployed.push.parameters.model_dump_for_openapi()
        about = "Runs the configs that a push affects."
        return name, await self._apply(deployed.push, name, description=about, parameter_openapi_schema=form)

    async def start_push(self, push: Push) -> str:
        """Returns the flow run's id. A push that comes again gets the one that it had, and starts nothing."""
        async with get_client() as client:
            deployment = await client.read_deployment_by_name(f"{deployed.push.name}/{self._push_name}")
            key = digest([self._tag, push.branch, push.before, push.commit], 32)
            started = await client.create_flow_run_from_deployment(
                deployment.id, parameters=asdict(push), idempotency_key=key
            )
        return str(started.id)

    @property
    def _push_name(self) -> str:
        return slug(self.workspace.project.name)

    async def _apply(self, flow: Flow[..., Any], name: str, **details: Any) -> UUID:
        async with get_client() as client:
            with suppress(ObjectNotFound):
                earlier = await client.read_deployment_by_name(f"{flow.name}/{name}")
                if self._tag not in earlier.tags:
                    taken = f'the Prefect server has a deployment "{flow.name}/{name}" from elsewhere.'
                    raise UserError(f"{taken} Delete it there, or choose another name.")
                if earlier.work_pool_name and not self.pool:  # An update would leave it on the pool.
                    await client.delete_deployment(earlier.id)
            return await client.create_deployment(
                await client.create_flow_from_name(flow.name),
                name,
                entrypoint=f"{deployed.__name__}.{flow.fn.__name__}",
                tags=[self._tag],
                paused=False,
                enforce_parameter_schema=True,
                work_pool_name=self.pool,
                pull_steps=self.pull_steps,
                job_variables={"env": OFFLINE | self.variables} if self.pool else {},
                **details,
            )


async def start_run(workspace: Workspace, config: Path, **parameters: Any) -> str:
    """Returns the flow run's id at once. `config` is absolute, or relative to the project.

    The parameters are those of `deployed.run`: none for the pipeline, `build_only=True` or `sample_only=STEP`.
    """
    file = os.path.relpath(workspace.project / config, workspace.project)
    for deployment in await Deployments(workspace).existing():
        if deployment.parameters.get("config") == file:
            async with get_client() as client:
                return str((await client.create_flow_run_from_deployment(deployment.id, parameters=parameters)).id)
    raise UserError(f"{file} is not being served. `benchwright check` says whether something is wrong with it.")
