"""Keeping a deployment for each of the project's configs."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import get_client
from prefect.exceptions import ObjectNotFound, PrefectHTTPStatusError

from benchwright.config.finding import config_inside, find_configs
from benchwright.config.load import load_config
from benchwright.errors import Problem, UserError
from benchwright.flows.deployments import Deployments
from benchwright.workspace import Workspace


class Catalogue:
    def __init__(self, folder: Path, deployments: Deployments, say: Callable[[str], None]) -> None:
        self._folder, self._deployments, self._say = folder, deployments, say
        self._workspace = deployments.workspace
        self._seen: dict[str, bytes] | None = None
        self.served: dict[str, tuple[str, UUID]] = {}
        """Each config's deployment, by name and id."""
        self.problems: dict[str, str] = {}

    async def catch_up(self) -> None:
        """A config that breaks keeps its deployment, so that its nightly run fails aloud and is not missed."""
        files = await asyncio.to_thread(self._read)
        if files == self._seen:
            return
        existing = [one for one in await self._deployments.existing() if "config" in one.parameters]
        self.served = {one.parameters["config"]: (one.name, one.id) for one in existing}
        for file in self.served.keys() - files.keys():
            await self._withdraw(file)
            self._say(f"{file} is gone, and so is its deployment.")
        earlier, self.problems = self.problems, {}
        for file, content in files.items():
            try:
                if file in earlier or file not in self.served or content != (self._seen or {}).get(file):
                    await self._deploy(file)
            except UserError as error:
                self.problems[file] = str(error)
                if earlier.get(file) != str(error):
                    self._say(f"{file} is broken.\n{error}")
        self._seen = files

    def _read(self) -> dict[str, bytes]:
        project = self._workspace.project
        return {os.path.relpath(file, project): file.read_bytes() for file in find_configs(self._folder)}

    async def _deploy(self, file: str) -> None:
        path = config_inside(self._workspace.project, file)
        if (own := Workspace.find(path)).path != self._workspace.path:
            raise UserError(f"It belongs to the project in {own.project}. Serve that folder.")
        loaded = await asyncio.to_thread(load_config, path)
        # A pool's workers have variables that this process may lack.
        if problems := [one for one in loaded.problems if not (self._deployments.pool and one in loaded.lacking)]:
            raise loaded.locator.error(problems)
        name = loaded.config.name
        if others := [other for other, (taken, _) in self.served.items() if taken == name and other != file]:
            raise loaded.locator.error([Problem(f"{others[0]} has this name already.", ("name",))])
        try:
            deployment = await self._deployments.of_config(file, loaded.config)
        except (ValueError, PrefectHTTPStatusError) as error:
            if isinstance(error, PrefectHTTPStatusError) and error.response.is_server_error:
                raise
            raise UserError(f"Prefect refuses its deployment: {error}") from None
        if file in self.served and self.served[file][1] != deployment:
            await self._withdraw(file)
        self.served[file] = name, deployment
        schedule = loaded.config.schedule
        self._say(f"Serving {file} as {name}" + (f", at {schedule.cron} ({schedule.timezone})." if schedule else "."))

    async def _withdraw(self, file: str) -> None:
        async with get_client() as client:
            with suppress(ObjectNotFound):
                await client.delete_deployment(self.served.pop(file)[1])
