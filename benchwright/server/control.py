"""Starting, finding and stopping the workspace's server, without importing Prefect."""

import http.client
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from benchwright.errors import UserError
from benchwright.locks import is_locked, lock, try_lock
from benchwright.server.home import Home, read_secret
from benchwright.server.reach import Reach
from benchwright.workspace import Workspace

START_SECONDS = 180
STOP_SECONDS = 40


@dataclass
class Server:
    home: Home
    port: int
    password: str
    just_started: bool
    reach: Reach

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def revive(self) -> None:
        """Starts it again, where it was, if it has died."""
        with lock(self.home.starting):
            if not is_locked(self.home.alive):
                _start(self.home, self.password, self.reach, self.port)

    def wait_until_ready(self) -> None:
        """The socket has been listening from the start, so one request simply waits its turn."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=START_SECONDS)
        try:
            connection.request("GET", "/api/health")
            connection.getresponse().read()
        except (OSError, http.client.HTTPException):
            raise UserError(f"the workspace's Prefect server does not answer. Its log is {self.home.log}.") from None
        finally:
            connection.close()


@contextmanager
def using_server(workspace: Workspace, reach: Reach | None = None, port: int | None = None) -> Iterator[Server]:
    """Starts it if need be, and does not wait. One that is up with another password, reach or port is replaced."""
    home = Home(workspace.folder("server"))
    with lock(home.in_use, shared=True):
        with lock(home.starting):
            earlier_password, (pid, earlier_port) = read_secret(home.password), home.read_address()
            password = home.read_password()
            if (
                password != earlier_password
                or (reach and reach != home.read_reach())
                or (port and port != earlier_port)
            ):
                end_holder(home.alive, pid)
            if starting := not is_locked(home.alive):
                _start(home, password, reach or Reach(), port)
            server = Server(home, home.read_address()[1], password, starting, home.read_reach())
        yield server


def stop_server(workspace: Workspace) -> bool:
    """Returns whether there was one."""
    home = Home(workspace.path / "server")
    if not home.alive.exists():
        return False
    with lock(home.starting):
        return end_holder(home.alive, home.read_address()[0])


def release_server(workspace: Workspace) -> None:
    """Stops it, unless a command still reports to it and only this machine can reach it."""
    home = Home(workspace.path / "server")
    with try_lock(home.in_use) or nullcontext() as unused:
        if unused or home.read_reach() != Reach():
            stop_server(workspace)


def end_holder(held: Path, pid: int) -> bool:
    """Returns whether there was one. The lock is the proof that the id is still that process's."""
    if not pid or not is_locked(held):
        return False
    for how in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(pid, how)
        deadline = time.monotonic() + STOP_SECONDS
        while time.monotonic() < deadline:
            if not is_locked(held):
                return True
            time.sleep(0.05)
    return True


def _start(home: Home, password: str, reach: Reach, port: int | None) -> None:
    with ExitStack() as opened:
        listeners = [opened.enter_context(one) for one in reach.listen(port, home.read_address()[1])]
        alive, log = opened.enter_context(lock(home.alive)), opened.enter_context(home.log.open("wb"))
        port, numbers = int(listeners[0].getsockname()[1]), [listener.fileno() for listener in listeners]
        home.write_reach(reach)
        process = subprocess.Popen(
            # -P keeps modules in the current folder from standing in for Prefect's own.
            [sys.executable, "-P", "-m", "benchwright.server", str(home.path), *map(str, numbers)],
            cwd=home.path,
            env=_environment(home, port, password),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=(*numbers, alive.fileno()),
            start_new_session=True,
        )
        home.write_address(process.pid, port)
        process.returncode = 0  # It is meant to outlive us, so Popen need not warn of that.


def _environment(home: Home, port: int, password: str) -> dict[str, str]:
    """The user's Prefect settings are for their own servers. With them, this one might migrate their database."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("PREFECT_") or "ANALYTICS" in name
    }
    return inherited | {
        "PREFECT_HOME": str(home.path / "prefect"),
        "PREFECT_API_URL": f"http://127.0.0.1:{port}/api",
        "PREFECT_API_AUTH_STRING": password,
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_API_PORT": str(port),
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": f"http://127.0.0.1:{port}",
        # In memory, a restart would forget the leases and keep their slots taken.
        "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home.path / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
    }
