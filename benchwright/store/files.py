"""The workspace's Parquet files."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fsspec.implementations.local import LocalFileSystem


class Files:
    def __init__(self, root: Path) -> None:
        self._system, self._root = LocalFileSystem(auto_mkdir=True), root

    def path(self, name: str) -> str:
        return f"{self._root}/{name}.parquet"

    def exists(self, name: str) -> bool:
        return bool(self._system.exists(self.path(name)))

    def open(self, name: str) -> IO[bytes]:
        file: IO[bytes] = self._system.open(self.path(name), "rb")
        return file

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """The file appears whole or not at all, and is on the disk before the journal lets go of its rows."""
        temporary = f"{self.path(name)}.{secrets.token_hex(4)}.part"
        try:
            with self._system.open(temporary, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            self._system.mv(temporary, self.path(name))
        finally:
            if self._system.exists(temporary):
                self._system.rm_file(temporary)
