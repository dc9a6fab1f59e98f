"""The server's own process: Prefect's API and UI, behind the guard, until nobody needs it."""

import asyncio
import os
import socket
import time

import uvicorn
from prefect.server.api.server import create_app
from prefect.server.utilities.messaging.memory import Topic

from benchwright.locks import try_lock
from benchwright.server.guard import Guard
from benchwright.server.home import Home
from benchwright.server.patience import Patience

IDLE_SECONDS = float(os.environ.get("BENCHWRIGHT_SERVER_IDLE_SECONDS", 15 * 60))
DRAIN_SECONDS = 20


class RetiringServer(uvicorn.Server):
    def __init__(self, home: Home) -> None:
        self._home = home
        self._inode = home.alive.stat().st_ino
        self._guard = Guard(Patience(create_app(final=True)), home.read_reach().all_names)
        super().__init__(uvicorn.Config(self._guard, log_level="warning", timeout_graceful_shutdown=2))

    async def on_tick(self, counter: int) -> bool:
        if counter % 10 == 0:
            if not self._home.alive.exists() or self._home.alive.stat().st_ino != self._inode:
                os._exit(0)  # The workspace is gone. Shutting down in order would only write files into its place.
            idle = time.monotonic() - self._guard.last_used > IDLE_SECONDS
            if idle and (retiring := try_lock(self._home.in_use)):
                # Held until the process ends, so that a run which begins now waits and then starts a new server.
                os.dup(retiring.fileno())
                return True
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Task runs are recorded from a queue in memory, which Prefect drops when it stops."""
        deadline = time.monotonic() + DRAIN_SECONDS
        quiet = 0
        while quiet < 3 and time.monotonic() < deadline:
            waiting = any(not queue._queue.empty() for queue in Topic.by_name("events")._subscriptions)
            quiet = 0 if waiting else quiet + 1
            await asyncio.sleep(0.1)
        await super().shutdown(sockets)
