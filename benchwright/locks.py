"""File locks. The system lets go of one when its holder dies, however it dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def lock(path: Path, *, shared: bool = False) -> IO[bytes]:
    """Waits for the lock, which is held until the returned file is closed."""
    file = path.open("ab")
    fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    return file


def try_lock(path: Path, *, shared: bool = False) -> IO[bytes] | None:
    file = path.open("ab")
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    if file := try_lock(path, shared=True):
        file.close()
    return file is None


@contextmanager
def locked_folder(path: Path) -> Iterator[None]:
    """For a file that is replaced whole, and so cannot carry a lock itself."""
    folder = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
