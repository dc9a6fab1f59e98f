"""An OpenAI-compatible server on loopback that answers after a fixed time. It prints its port."""

import asyncio
import json
import socket
import sys

from aiohttp import web

SECONDS = float(sys.argv[1])


async def complete(request: web.Request) -> web.Response:
    body = await request.json()
    verdict = json.dumps({"reason": "Both name Paris.", "verdict": "correct"})
    answer = "The capital of France is Paris."
    content = {"judge": verdict, "writer": json.dumps({"value": answer}), "app": answer}[body["model"]]
    await asyncio.sleep(SECONDS)
    return web.json_response(
        {
            "model": body["model"],
            "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 20, "completion_tokens": 8},
        }
    )


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, access_log=None, print=None)
