"""Starting, finding and stopping the workspace's server, without importing Prefect."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from benchwright.errors import UserError
from benchwright.locks import is_locked, lock
from benchwright.server.home import Home
from benchwright.workspace import Workspace

START_SECONDS = 180
STOP_SECONDS = 40


@dataclass
class Server:
    home: Home
    port: int
    password: str
    just_started: bool

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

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
def using_server(workspace: Workspace) -> Iterator[Server]:
    """Starts it if need be, and does not wait for it."""
    home = Home(workspace.folder("server"))
    with lock(home.in_use, shared=True):
        with lock(home.starting):
            password = home.read_password()
            if starting := not is_locked(home.alive):
                _start(home, password)
            server = Server(home, home.read_address()[1], password, starting)
        yield server


def stop_server(workspace: Workspace) -> bool:
    """Returns whether there was one."""
    home = Home(workspace.path / "server")
    if not home.alive.exists():
        return False
    with lock(home.starting):
        if not is_locked(home.alive):
            return False
        # The lock is the proof that the id is still the server's.
        pid = home.read_address()[0]
        for how in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.kill(pid, how)
            deadline = time.monotonic() + STOP_SECONDS
            while time.monotonic() < deadline:
                if not is_locked(home.alive):
                    return True
                time.sleep(0.05)
    return True


def _start(home: Home, password: str) -> None:
    with _listen(home.read_address()[1]) as listener, lock(home.alive) as alive, home.log.open("wb") as log:
        port = listener.getsockname()[1]
        process = subprocess.Popen(
            # -P keeps modules in the current folder from standing in for Prefect's own.
            [sys.executable, "-P", "-m", "benchwright.server.process", str(home.path), str(listener.fileno())],
            cwd=home.path,
            env=_environment(home, port, password),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=(listener.fileno(), alive.fileno()),
            start_new_session=True,
        )
        home.write_address(process.pid, port)
        process.returncode = 0  # It is meant to outlive us, so Popen need not warn of that.


def _listen(earlier_port: int) -> socket.socket:
    """On the same port as last time if it is free, so that links to earlier runs go on working."""
    try:
        return socket.create_server(("127.0.0.1", earlier_port), backlog=1024)
    except OSError:
        return socket.create_server(("127.0.0.1", 0), backlog=1024)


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
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home.path / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
    }
