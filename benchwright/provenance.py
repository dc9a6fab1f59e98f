"""Who started a run, and from which commit."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from benchwright.pushes.git import ask_git

_asker: ContextVar[str | None] = ContextVar("asker", default=None)


@contextmanager
def acting_for(user: str) -> Iterator[None]:
    """A service runs under one account, for whoever asks."""
    before = _asker.set(user)
    try:
        yield
    finally:
        _asker.reset(before)


def current_user() -> str:
    if asker := _asker.get():
        return asker
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no name.
        return "unknown"


def current_commit(folder: Path) -> str | None:
    return ask_git(folder, "rev-parse", "--verify", "HEAD")


def commit_author(folder: Path) -> str | None:
    author = ask_git(folder, "log", "-1", "--no-show-signature", "--format=%an <%ae>")
    return author and author.encode(errors="replace").decode()
