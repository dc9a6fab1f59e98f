"""Pointing Prefect at a server. Prefect reads its settings on import, so this must not import it."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager

from benchwright.environment import ADDED, USER_ENVIRONMENT
from benchwright.locks import is_locked
from benchwright.server.control import Server, using_server
from benchwright.server.home import Home
from benchwright.server.reach import Reach
from benchwright.store.store import Store
from benchwright.workspace import Workspace


@contextmanager
def reporting_to_prefect(
    workspace: Workspace, reach: Reach | None = None, port: int | None = None
) -> Iterator[Server | None]:
    """Yields the workspace's server, which may still be starting, or None if PREFECT_API_URL names another."""
    for handler in ("CONSOLE", "DEBUG"):
        os.environ.setdefault(f"PREFECT_LOGGING_HANDLERS_{handler}_LEVEL", "CRITICAL")
    if os.environ.get("PREFECT_API_URL"):
        yield None
        return
    with using_server(workspace, reach, port) as server:
        os.environ.pop("PREFECT_API_KEY", None)
        no_proxy = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
        os.environ.update(
            PREFECT_HOME=str(server.home.path / "prefect"),
            PREFECT_API_URL=f"{server.url}/api",
            PREFECT_UI_URL=USER_ENVIRONMENT.get("PREFECT_UI_URL") or server.reach.url(server.port),
            PREFECT_API_AUTH_STRING=server.password,
            PREFECT_CLIENT_CSRF_SUPPORT_ENABLED="false",
            PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED="false",
            # Only `serve` brings a dead server back. Without it, each further try just holds up the command's end.
            PREFECT_CLIENT_MAX_RETRIES="2" if is_locked(server.home.serving) else "1",
            no_proxy=no_proxy,
        )
        yield server


def hand_down() -> None:
    """Readies the environment for the flow runs that this process starts."""
    os.environ["PYTHONSAFEPATH"] = "1"  # Keeps the project's modules from standing in for Prefect's own.
    os.environ[ADDED] = ",".join(os.environ.keys() - USER_ENVIRONMENT.keys() | {ADDED})


def renew_artifacts_if_up(store: Store) -> None:
    """Starts no server. If none is up, the next flow run does this."""
    if os.environ.get("PREFECT_API_URL") or is_locked(Home(store.workspace.path / "server").alive):
        with reporting_to_prefect(store.workspace):
            from benchwright.flows.renewal import renew_artifacts

            asyncio.run(renew_artifacts(store))
