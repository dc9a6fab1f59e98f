"""Where a project's state lives."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchwright.errors import UserError

FOLDER = ".benchwright"
_ROOT_MARKS = (FOLDER, ".git", "pyproject.toml")


@dataclass(frozen=True)
class Workspace:
    project: Path
    path: Path

    @classmethod
    def find(cls, config: Path | None = None) -> Self:
        """Creates nothing."""
        project = _project_root(config)
        chosen = os.environ.get("BENCHWRIGHT_WORKSPACE")
        return cls(project, Path(chosen).expanduser().resolve() if chosen else project / FOLDER)

    @classmethod
    def enter(cls, folder: Path) -> Self:
        """Moves this process to the root of the folder's project, where it and its children find the same workspace."""
        if chosen := os.environ.get("BENCHWRIGHT_WORKSPACE"):
            os.environ["BENCHWRIGHT_WORKSPACE"] = str(Path(chosen).expanduser().resolve())
        os.chdir(folder)
        os.chdir((workspace := cls.find()).project)
        return workspace

    def folder(self, name: str) -> Path:
        """Creates the workspace too, closed to other users and to git: it holds outputs and the server's password."""
        try:
            if not self.path.exists():
                self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self.path / ".gitignore").write_text("*\n")
            (self.path / name).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            advice = "Set BENCHWRIGHT_WORKSPACE to a folder that can be written."
            raise UserError(f"cannot use {self.path} as the workspace: {error.strerror}. {advice}") from None
        return self.path / name


def mark_as_root(project: Path) -> None:
    """For a checkout, which lacks the workspace that may be all that marks the project in its repository."""
    (project / FOLDER).mkdir(mode=0o700, parents=True, exist_ok=True)


def _project_root(config: Path | None) -> Path:
    here = Path.cwd()
    start = config.resolve().parent if config else here
    folders = [start, *start.parents]
    if marked := [folder for folder in folders if any((folder / mark).exists() for mark in _ROOT_MARKS)]:
        return marked[0]
    if start.name == "configs":
        return start.parent
    return here if here in folders and here not in (Path.home(), Path(here.root)) else start
