"""The server's own process: Prefect's API and UI, for this machine's browser only, until nobody needs it."""

import asyncio
import os
import socket
import sys
import time
from collections.abc import Awaitable, Callable, MutableMapping
from pathlib import Path
from typing import Any

import uvicorn
from prefect.server.api.server import create_app
from prefect.server.utilities.messaging.memory import Topic

from benchwright.locks import try_lock
from benchwright.server.home import Home

IDLE_SECONDS = float(os.environ.get("BENCHWRIGHT_SERVER_IDLE_SECONDS", 15 * 60))
DRAIN_SECONDS = 20

Message = MutableMapping[str, Any]


class OwnOriginOnly:
    """Refuses other sites' pages, and names that were made to point at loopback. CORS alone only hides the reply."""

    def __init__(self, app: Callable[..., Awaitable[None]]) -> None:
        self._app = app
        self.last_used = time.monotonic()

    async def __call__(self, scope: Message, receive: Any, send: Callable[[Message], Awaitable[None]]) -> None:
        if scope["type"] != "lifespan":
            headers = dict(scope["headers"])
            host = headers.get(b"host", b"")
            own = host.partition(b":")[0] in (b"127.0.0.1", b"localhost")  # Any port, for a tunnel's sake.
            if not own or headers.get(b"origin", b"http://" + host) != b"http://" + host:
                return await _refuse(scope, send)
            self.last_used = time.monotonic()
        return await self._app(scope, receive, send)


async def _refuse(scope: Message, send: Callable[[Message], Awaitable[None]]) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    else:
        await send({"type": "http.response.start", "status": 403, "headers": []})
        await send({"type": "http.response.body", "body": b"This server answers only its own pages."})


class RetiringServer(uvicorn.Server):
    def __init__(self, home: Home) -> None:
        self._home = home
        self._inode = home.alive.stat().st_ino
        self._guard = OwnOriginOnly(create_app(final=True))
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


if __name__ == "__main__":
    RetiringServer(Home(Path(sys.argv[1]))).run([socket.socket(fileno=int(sys.argv[2]))])
