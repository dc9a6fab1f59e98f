"""The workspace's own database."""

from contextlib import AbstractContextManager
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

from benchwright.locks import is_locked, lock, try_lock
from benchwright.store.database import Database, migrate
from benchwright.workspace import Workspace


class WorkspaceDatabase(Database):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._file = workspace, workspace.path / "store" / "store.sqlite"
        self.place = str(workspace.path)

    @property
    def exists(self) -> bool:
        return self._file.exists()

    def _open(self) -> Engine:
        self._workspace.folder("store")
        url = URL.create("sqlite", database=str(self._file))
        engine = create_engine(url, connect_args={"timeout": 60}, hide_parameters=True)
        event.listen(engine, "connect", _configure)
        with lock(self._file.with_suffix(".lock")):
            migrate(engine, "BEGIN IMMEDIATE")  # The driver would commit each CREATE TABLE on its own.
        return engine

    def claim(self, name: str) -> AbstractContextManager[Any] | None:
        return try_lock(self._workspace.folder("alive") / name)

    def is_claimed(self, name: str) -> bool:
        return is_locked(self._workspace.path / "alive" / name)


def _configure(connection: Any, _: Any) -> None:
    """A commit then survives any crash of ours without waiting for the disk, and readers never block a run."""
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
