"""Whether `benchwright serve` is up for a workspace, and where. Any command can afford to ask."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchwright.environment import PAGES_URL
from benchwright.errors import UserError
from benchwright.locks import is_locked, lock
from benchwright.server.control import end_holder
from benchwright.server.home import Home
from benchwright.server.reach import Reach
from benchwright.workspace import Workspace


def pages_url(workspace: Workspace) -> str | None:
    """For links, without a closing slash. None unless `serve` is up, or the environment says where it is."""
    return os.environ.get(PAGES_URL, "").rstrip("/") or _served_at(Home(workspace.path / "server"))


def _served_at(home: Home) -> str | None:
    return _note(home).get("url") if is_locked(home.serving) else None


@contextmanager
def serving(workspace: Workspace, reach: Reach, port: int | None) -> Iterator[tuple[str, list[Any]]]:
    """Yields the pages' address and their sockets. A workspace is served once."""
    home = Home(workspace.folder("server"))
    with lock(home.starting):
        if url := _served_at(home):
            raise UserError(f"this workspace is being served already, at {url}. `benchwright stop` ends that.")
        listeners = reach.listen(port, _note(home).get("port", 0))
        port = listeners[0].getsockname()[1]
        url = reach.url(port)
        home.serving.with_suffix(".json").write_text(json.dumps({"pid": os.getpid(), "port": port, "url": url}))
        held = lock(home.serving)
    with held:
        try:
            yield url, listeners
        finally:
            for listener in listeners:
                listener.close()


def stop_serving(workspace: Workspace) -> bool:
    """Returns whether it was up."""
    home = Home(workspace.path / "server")
    return end_holder(home.serving, _note(home).get("pid", 0))


def _note(home: Home) -> dict[str, Any]:
    try:
        return dict(json.loads(home.serving.with_suffix(".json").read_text()))
    except (OSError, ValueError):
        return {}
