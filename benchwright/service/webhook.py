"""The webhook for git pushes, which a self-hosted Prefect server lacks."""

from collections.abc import Awaitable, Callable

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from benchwright.pushes.delivery import Push, Refused, Subscription

PATH = "/webhook"
MAX_BYTES = 25 * 2**20
"""The most that GitHub sends."""


def webhook(subscription: Subscription | None, start: Callable[[Push], Awaitable[str]]) -> APIRouter:
    """The route is there without a subscription too, since the guard lets its path pass."""
    router = APIRouter()

    @router.post(PATH)
    async def receive(request: Request) -> JSONResponse:
        try:
            if subscription is None:
                raise Refused(404, "The webhook is off. `benchwright serve --repository` turns it on.")
            push = subscription.read(request.headers, await _body(request))
        except Refused as refusal:
            return JSONResponse({"flow_run": None, "message": str(refusal)}, refusal.status)
        try:
            flow_run = await start(push)
        except Exception:
            return JSONResponse(
                {"flow_run": None, "message": "The Prefect server did not take it. Send it again."}, 503
            )
        return JSONResponse({"flow_run": flow_run, "message": f"Flow run {flow_run} has {push.commit[:7]}."}, 202)

    return router


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            raise Refused(413, "That is too large for a push.")
    return bytes(body)
