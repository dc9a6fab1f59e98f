"""An OpenAI-compatible server on loopback. It prints its port, and GET /facts says what it saw since the last time."""

import argparse
import asyncio
import json
import random
import socket
import time

from aiohttp import web

ANSWER = "The capital of France is Paris."
VERDICT = json.dumps({"reason": "Both name Paris.", "verdict": "correct"})


class Stub:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.draw = options, random.Random(1)
        self.allowance, self.filled = 0.0, 0.0
        self.served: list[tuple[str, float, float]] = []
        self.refused = 0

    def admits(self, now: float) -> bool:
        """A bucket that holds a tenth of a second's requests."""
        if not (rate := self.options.rate):
            return True
        self.allowance, self.filled = min(rate / 10, self.allowance + (now - self.filled) * rate), now
        self.allowance -= (admitted := self.allowance >= 1)
        return admitted

    def seconds(self) -> float:
        if not self.options.tail:
            return self.options.seconds
        return self.options.seconds * (50 if self.draw.random() < 0.01 else self.draw.lognormvariate(0, 0.5))

    async def complete(self, request: web.Request) -> web.Response:
        model, began = (await request.json())["model"], time.monotonic()
        if not self.admits(began):
            self.refused += 1
            return web.json_response({"error": {"message": "Too many requests."}}, status=429)
        answer = ANSWER + self.draw.randbytes(self.options.padding // 2).hex(" ", 4)[: self.options.padding]
        content = {"judge": VERDICT, "writer": json.dumps({"value": answer}), "app": answer}[model]
        await asyncio.sleep(self.seconds())
        self.served.append((model, began, time.monotonic()))
        return web.json_response(
            {
                "id": "1",
                "object": "chat.completion",
                "created": 1,
                "model": model,
                "choices": [
                    {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
                ],
                "usage": {"prompt_tokens": 20, "completion_tokens": 8, "total_tokens": 28},
            }
        )

    async def facts(self, _: web.Request) -> web.Response:
        facts, self.served, self.refused = {"served": self.served, "refused": self.refused}, [], 0
        return web.json_response(facts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.05, help="How long a reply takes, or its median.")
    parser.add_argument("--tail", action="store_true", help="Log-normal times, and 1%% at 50 times the median.")
    parser.add_argument("--rate", type=float, help="Requests a second. The rest get a bare 429.")
    parser.add_argument("--padding", type=int, default=0, help="Random characters to add to an answer.")
    stub, app = Stub(parser.parse_args()), web.Application()
    app.add_routes([web.post("/v1/chat/completions", stub.complete), web.get("/facts", stub.facts)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, access_log=None, print=None)
