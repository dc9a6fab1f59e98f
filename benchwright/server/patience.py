"""Trying a request again when the server's database was busy."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Any

from benchwright.server.guard import Message, Send

TRIES = 8
_BUSY = 503


class Patience:
    """SQLite refuses a transaction at once if another has written since it first read, and Prefect then answers 503.

    Its Python client tries again. Its UI does not, so a click on Run would fail whenever the server is at work.
    """

    def __init__(self, app: Callable[..., Awaitable[None]]) -> None:
        self._app = app

    async def __call__(self, scope: Message, receive: Any, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received: list[Message] = []
        for earlier in range(TRIES - 1):
            if await self._try(scope, _replaying(received, receive), send):
                return None
            await asyncio.sleep(random.uniform(0.01, 0.02) * 2**earlier)
        return await self._app(scope, _replaying(received, receive), send)

    async def _try(self, scope: Message, receive: Any, send: Send) -> bool:
        """False, with nothing sent, if the database was busy."""
        busy = False

        async def unless_busy(message: Message) -> None:
            nonlocal busy
            if not (busy := busy or message.get("status") == _BUSY):
                await send(message)

        try:
            await self._app(dict(scope), receive, unless_busy)
        except Exception:  # Starlette raises what it has answered, for the log.
            if not busy:
                raise
        return not busy


def _replaying(received: list[Message], receive: Any) -> Callable[[], Awaitable[Message]]:
    again = list(received)

    async def next_message() -> Message:
        if again:
            return again.pop(0)
        received.append(message := await receive())
        return dict(message)

    return next_message
