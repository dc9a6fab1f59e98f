"""The store's Parquet files, in the workspace or at any fsspec URL."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from benchwright.errors import UserError
from benchwright.redaction import without_secrets
from benchwright.store.places import FILES, files_address
from benchwright.workspace import Workspace


class Files:
    def __init__(self, workspace: Workspace) -> None:
        self._system, self._root = LocalFileSystem(), str(workspace.path / "store")
        self._workspace: Workspace | None = workspace
        if address := files_address():
            self._workspace = None
            with self._reaching():
                self._system, self._root = url_to_fs(address)

    def path(self, name: str) -> str:
        return f"{self._root.rstrip('/')}/{name}.parquet"

    def exists(self, name: str) -> bool:
        self._system.invalidate_cache()  # Another machine may have written it since.
        with self._reaching():
            return bool(self._system.exists(self.path(name)))

    def open(self, name: str) -> IO[bytes]:
        if not self.exists(name):
            advice = f"Every machine that shares a store needs the same {FILES}."
            raise UserError(f"the store lacks its file {self.path(name)}. {advice}")
        with self._reaching():
            file: IO[bytes] = self._system.open(self.path(name), "rb")
        return file

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """The file appears whole or not at all, and is on the disk before the journal lets go of its rows."""
        if self._workspace:
            self._workspace.folder("store")
        temporary = f"{self.path(name)}.{secrets.token_hex(4)}.part"
        with self._reaching():
            self._system.makedirs(temporary.rpartition("/")[0], exist_ok=True)
            file = self._system.open(temporary, "wb")
        try:
            yield file
            with self._reaching():
                if isinstance(self._system, LocalFileSystem):
                    file.flush()
                    os.fsync(file.fileno())
                file.close()
                self._system.mv(temporary, self.path(name))
        except BaseException:
            for tidy in (file.close, partial(self._system.rm_file, temporary)):
                with suppress(Exception):
                    tidy()
            raise

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """Each file system has errors of its own, and few of them are an OSError."""
        try:
            yield
        except Exception as error:
            if self._workspace:
                raise
            raise UserError(f"{FILES} cannot be used: {without_secrets(str(error) or repr(error))}") from None
