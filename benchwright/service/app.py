"""The web app of `serve`. It is only ever run behind the guard."""

from fastapi import FastAPI

from benchwright.flows.deployments import Deployments
from benchwright.pushes.delivery import Subscription
from benchwright.service.webhook import webhook
from benchwright.web.app import pages
from benchwright.workspace import Workspace


def create_app(workspace: Workspace, subscription: Subscription | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.include_router(webhook(subscription, Deployments(workspace).start_push))
    app.state.workspace = workspace
    app.mount("/", pages(workspace))
    return app
