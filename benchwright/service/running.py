"""The service, from its start until it is told to end."""

import asyncio
import glob
import signal
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

import uvicorn
from prefect.settings import get_current_settings

from benchwright.environment import PAGES_URL, poll_seconds
from benchwright.errors import UserError
from benchwright.flows.deployments import Deployments
from benchwright.flows.pulling import pull_steps
from benchwright.flows.renewal import renew_artifacts
from benchwright.pushes.delivery import Subscription
from benchwright.pushes.git import REPOSITORY
from benchwright.redaction import without_secrets
from benchwright.server.control import Server
from benchwright.server.guard import Guard
from benchwright.server.home import Home, read_secret
from benchwright.server.serving import pages_url
from benchwright.service import webhook
from benchwright.service.app import create_app
from benchwright.service.catalogue import Catalogue
from benchwright.service.launcher import Launcher
from benchwright.service.settings import Settings
from benchwright.store.store import Store
from benchwright.workspace import Workspace

RENEWAL_POLLS = 10


class _WebServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are the service's to handle."""
        yield


class Service:
    def __init__(
        self, workspace: Workspace, settings: Settings, server: Server | None, say: Callable[[str], None]
    ) -> None:
        self._workspace, self._settings, self._server, self._say = workspace, settings, server, say
        self._home = Home(workspace.folder("server"))
        self._deployments = Deployments(workspace, settings.pool)
        self._subscription = None
        if settings.repository:
            secret = read_secret(self._home.webhook_secret)
            self._subscription = Subscription(settings.repository, settings.branches, secret)
        if settings.pool:
            branch = next((name for name in settings.branches if not glob.has_magic(name)), None)
            self._deployments.pull_steps = pull_steps(workspace.project, settings.repository, branch)
            told = {REPOSITORY: settings.repository, PAGES_URL: pages_url(workspace)}
            self._deployments.variables = {name: value for name, value in told.items() if value}
        self._catalogue = Catalogue(settings.folder, self._deployments, say)
        self._launcher = None if settings.pool else Launcher(settings.at_once)
        self._ending = asyncio.Event()
        self._labels = 0

    async def run(self, url: str, listeners: list[socket.socket], ready: Callable[[dict[str, Any]], None]) -> None:
        for how in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(how, self._ending.set)
        try:
            if await self._deployments.create_pool():
                self._say(f"Made the process work pool {self._settings.pool}. `prefect worker start` adds a worker.")
            pushes = [await self._deployments.of_pushes()] if self._subscription else []
            if self._launcher:
                await self._launcher.take_on(pushes)
            await self._catch_up()
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"cannot deploy to the Prefect server at {self._prefect_url}: {_cause(error)}") from None
        app = create_app(self._workspace, self._subscription)
        guard = Guard(app, self._settings.reach.all_names, self._home.read_password(), signed=webhook.PATH)
        web = _WebServer(uvicorn.Config(guard, log_level="error", timeout_graceful_shutdown=2, server_header=False))
        async with asyncio.TaskGroup() as parts, AsyncExitStack() as ending:
            parts.create_task(web.serve(listeners)).add_done_callback(lambda _: self._ending.set())
            ending.callback(partial(setattr, web, "should_exit", True))
            ending.callback(parts.create_task(self._keep(self._catch_up)).cancel)
            ending.callback(parts.create_task(self._keep(self._renew_artifacts, RENEWAL_POLLS)).cancel)
            if self._launcher:
                parts.create_task(self._keep(self._launcher.start))
                ending.push_async_callback(self._close, self._launcher)
            ready(self._addresses(url))
            await self._ending.wait()
            self._say("Stopping. Runs that are under way here can be resumed.")

    async def _catch_up(self) -> None:
        if self._server:
            await asyncio.to_thread(self._server.revive)
        await self._catalogue.catch_up()
        if self._launcher:
            await self._launcher.take_on(self._catalogue.served.values())

    async def _renew_artifacts(self) -> None:
        """It reads whole runs and the pages must go on answering, so on a thread, and once the labelling pauses."""

        def renew() -> None:
            with closing(Store(self._workspace)) as store:
                before, self._labels = self._labels, store.labels.total()
                if self._labels == before:
                    asyncio.run(renew_artifacts(store))

        await asyncio.to_thread(renew)

    async def _keep(self, work: Callable[[], Awaitable[None]], polls: int = 1) -> None:
        """Again and again, through an outage of the Prefect server, which is reported once."""
        trouble = None
        while not self._ending.is_set():
            try:
                await work()
                trouble = None
            except Exception as error:
                if trouble != (trouble := _cause(error)):
                    self._say(f"Trying again, after this: {trouble}")
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ending.wait(), polls * poll_seconds())

    async def _close(self, launcher: Launcher) -> None:
        try:
            await launcher.close()
        except Exception as error:
            self._say(f"The schedules could not be paused: {_cause(error)}")

    @property
    def _prefect_url(self) -> str:
        return str(without_secrets(get_current_settings().ui_url))

    def _addresses(self, url: str) -> dict[str, Any]:
        hook = {"url": url + webhook.PATH, "secret_file": str(self._home.webhook_secret)}
        return {
            "pages": url,
            "prefect": self._prefect_url,
            "password_file": str(self._home.password),
            "webhook": self._subscription and hook | {"branches": self._settings.branches},
            "deployments": {name: file for file, (name, _) in self._catalogue.served.items()},
            "broken": self._catalogue.problems,
        }


def _cause(error: Exception) -> str:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return str(without_secrets(str(error).partition("\n")[0] or repr(error)))
