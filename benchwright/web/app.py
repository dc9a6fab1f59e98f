"""The pages as one app. It asks for no password: `serve` puts it behind the guard that does."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from benchwright.errors import UserError
from benchwright.web import benchmark, flow_runs, review, runs, tools, upload
from benchwright.web.drawing import STATIC
from benchwright.web.site import Site
from benchwright.web.visit import visit_of
from benchwright.web.warming import keep_warm
from benchwright.workspace import Workspace

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def pages(workspace: Workspace) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.state.site = site = Site(workspace, flow_runs.ui())
    for module in (runs, review, benchmark, upload, tools):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (UserError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _refuse)
    keep_warm(site)

    async def with_headers(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_on(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A static file's address has a hash of them all. A page holds outputs, which no cache should keep.
                keeping = "private, max-age=86400" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(HEADERS | {"Cache-Control": keeping})
            await send(message)

        await app(scope, receive, send_on)

    return with_headers


async def _refuse(request: Request, error: Exception) -> Response:
    visit, status, heading = await visit_of(request), 400, "That cannot be shown"
    if isinstance(error, UserError):
        message = visit.site.explain(error)
    elif isinstance(error, RequestValidationError):
        message = "\n".join(f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}." for fault in error.errors())
    elif isinstance(error, HTTPException):
        status, heading, message = error.status_code, error.detail, "There is no such page."
    else:
        status, heading = 500, "A fault of Benchwright's own"
        message = f"{type(error).__name__}. The output of `benchwright serve` has the traceback."
    if request.method == "GET":
        return visit.draw("error.html", status, heading=heading, message=message)
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)
