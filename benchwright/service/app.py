"""The web app of `serve`. It is only ever run behind the guard."""

from fastapi import FastAPI

from benchwright.web.app import pages
from benchwright.workspace import Workspace


def create_app(workspace: Workspace) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace = workspace
    app.mount("/", pages(workspace))
    return app
