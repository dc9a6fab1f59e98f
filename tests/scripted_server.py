"""An OpenAI-compatible server and HTTP app on loopback, whose every reply a test decides."""

import asyncio
import inspect
import json
import socket
import threading
import time
from collections import Counter
from dataclasses import dataclass

from aiohttp import web

VERDICT = {"reason": "They agree.", "verdict": "correct"}


@dataclass
class Seen:
    number: int
    time: float
    path: str
    query: dict
    headers: dict
    raw: bytes
    body: dict
    tries: int
    """How often this very request has come, this time included."""

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def is_judge(self):
        return self.body.get("model") == "judge"


def completion(content, *, finish_reason="stop", model="scripted", tokens=(20, 10), tool_calls=None):
    message = {"role": "assistant", "content": content if isinstance(content, str) else json.dumps(content)}
    if tool_calls:
        message |= {"content": content or None, "tool_calls": tool_calls}
    return web.json_response(
        {
            "id": "1",
            "object": "chat.completion",
            "created": 1,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": tokens[0], "completion_tokens": tokens[1], "total_tokens": sum(tokens)},
        }
    )


@dataclass
class Streamed:
    """Server-sent events, in chunks that arrive one by one. A number is a pause, and ConnectionResetError a cut."""

    chunks: list

    async def send(self, request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream; charset=utf-8"})
        await response.prepare(request)
        for chunk in self.chunks:
            if chunk is ConnectionResetError:
                request.transport.abort()
            elif isinstance(chunk, int | float):
                await asyncio.sleep(chunk)
            else:
                await response.write(chunk.encode() if isinstance(chunk, str) else chunk)
                await asyncio.sleep(0.002)
        return response


@dataclass
class CutOff:
    """A body that ends before the length that its header gives."""

    beginning: bytes

    async def send(self, request):
        response = web.StreamResponse(headers={"Content-Type": "application/json", "Content-Length": "1000"})
        await response.prepare(request)
        await response.write(self.beginning)
        request.transport.close()
        return response


def refusal(status, message="No.", code=None, **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return web.json_response({"error": {"message": message, "code": code}}, status=status, headers=headers)


def usual(seen):
    """The judge agrees, and any other model repeats its prompt."""
    return VERDICT if seen.is_judge else seen.prompt


class ScriptedServer:
    """`script` gets each request. It returns a response, or a completion's content, or None for the usual one."""

    def __init__(self):
        self.script = usual
        self.delay = 0
        self.seen = []
        self.most_in_flight = self._in_flight = 0
        self._tries = Counter()
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def forget(self):
        self.seen.clear()
        self._tries.clear()

    @property
    def judged(self):
        return [seen for seen in self.seen if seen.is_judge]

    @property
    def asked(self):
        return [seen for seen in self.seen if not seen.is_judge]

    async def _start(self):
        self._runner = web.ServerRunner(web.Server(self._handle, handler_cancellation=True), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket).start()

    async def _handle(self, request):
        raw = await request.read()
        self._tries[request.path_qs, raw] += 1
        seen = Seen(
            len(self.seen) + 1,
            time.monotonic(),
            request.raw_path,
            dict(request.query),
            dict(request.headers),
            raw,
            json.loads(raw) if raw and not request.content_type.endswith(("protobuf", "urlencoded")) else {},
            self._tries[request.path_qs, raw],
        )
        self.seen.append(seen)
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            reply = self.script(seen)
            reply = await reply if inspect.isawaitable(reply) else reply
            if reply is ConnectionResetError:
                request.transport.abort()
                return web.Response()
            if isinstance(reply, Streamed | CutOff):
                return await reply.send(request)
            if isinstance(reply, web.Response):
                return reply
            await asyncio.sleep(self.delay)
            return completion(usual(seen) if reply is None else reply)
        finally:
            self._in_flight -= 1
