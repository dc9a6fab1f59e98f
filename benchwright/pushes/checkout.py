"""A clean checkout of one commit, which keeps its runs in the project's workspace."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, chdir
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchwright.pushes.git import ask_git, changed_files, git, repository_of
from benchwright.workspace import Workspace, mark_as_root

checked_out: ContextVar[str | None] = ContextVar("checked_out", default=None)
"""The commit, inside `in_checkout`."""


@dataclass
class Checkout:
    repository: str
    commit: str
    top: Path

    def make(self) -> None:
        git(self.top, "init", "--quiet", *(["--object-format=sha256"] if len(self.commit) == 64 else []))
        git(self.top, "remote", "add", "--", "origin", self.repository)
        git(self.top, "fetch", "--quiet", "--depth=1", "origin", self.commit)
        git(self.top, "checkout", "--quiet", "--detach", self.commit)
        if (self.top / ".gitmodules").exists():
            git(self.top, "submodule", "update", "--quiet", "--init", "--recursive")

    def changes(self, before: str | None, branch: str | None) -> list[Path] | None:
        """None if there is nothing to hold the commit against. A new branch is held against the default one."""
        if not before and branch:
            default = (ask_git(self.top, "ls-remote", "--symref", "origin", "HEAD") or "").split()
            before = "HEAD" if default[:1] == ["ref:"] and default[1] != f"refs/heads/{branch}" else None
        if not before or ask_git(self.top, "fetch", "--quiet", "--depth=1", "origin", before) is None:
            return None
        return changed_files(self.top, "FETCH_HEAD", self.commit)


@asynccontextmanager
async def in_checkout(commit: str) -> AsyncIterator[Checkout]:
    """Moves this process to the project's folder in it."""
    workspace = Workspace.find()
    os.environ["BENCHWRIGHT_WORKSPACE"] = str(workspace.path)
    with TemporaryDirectory(prefix="benchwright-", ignore_cleanup_errors=True) as top:
        checkout = Checkout(repository_of(workspace.project), commit, Path(top).resolve())
        await asyncio.to_thread(checkout.make)
        project = checkout.top / (ask_git(workspace.project, "rev-parse", "--show-prefix") or "")
        mark_as_root(project)
        before = checked_out.set(commit)
        try:
            with chdir(project):
                yield checkout
        finally:
            checked_out.reset(before)
