"""Running git, and naming repositories."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from benchwright.errors import UserError

REPOSITORY = "BENCHWRIGHT_REPOSITORY"
COMMIT = "^([0-9a-f]{40}|[0-9a-f]{64})$"
GIT_SECONDS = 900

_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_REMOTE = re.compile(r"(?:[\w+]+://(?:[^/]*@)?([^/]+?)(?::\d+)?/|(?:[^/@]*@)?([^/:]+):(?!//))(.*)")
_OF_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH")


def git(folder: Path, *arguments: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
    try:
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_SECONDS,
        )
    except OSError as error:
        raise UserError(f"cannot run git: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise UserError(f"git {arguments[0]} did not end within {GIT_SECONDS} s.") from None
    if done.returncode:
        raise UserError(f"git {arguments[0]} failed: {without_login(done.stderr.decode(errors='replace').strip())}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def ask_git(folder: Path, *arguments: str) -> str | None:
    with suppress(UserError):
        return git(folder, *arguments)
    return None


def changed_files(folder: Path, *revisions: str) -> list[Path]:
    """A file that was renamed counts under both names."""
    top = Path(git(folder, "rev-parse", "--show-toplevel"))
    names = git(top, "diff", "--name-only", "--no-renames", "-z", "--end-of-options", *revisions, "--")
    return [top / name for name in names.split("\0") if name]


def repository_of(project: Path) -> str:
    """Where commits are fetched from. It is never a run's parameter."""
    found = os.environ.get(REPOSITORY) or ask_git(project, "remote", "get-url", "origin")
    if not (found := found or ask_git(project, "rev-parse", "--show-toplevel")):
        raise UserError(f"{project} is in no git repository. Name one in {REPOSITORY}.")
    return found


def project_identity(project: Path) -> str:
    """The same for every clone, wherever it is."""
    if origin := ask_git(project, "remote", "get-url", "origin"):
        return f"{_identity(origin)}/{ask_git(project, 'rev-parse', '--show-prefix')}"
    return str(project)


def is_remote(address: str) -> bool:
    return bool(_REMOTE.fullmatch(address))


def same_repository(one: str, other: str) -> bool:
    """Whatever the protocol and the login."""
    return _identity(one) == _identity(other)


def without_login(text: str) -> str:
    return _LOGIN.sub("", text)


def _identity(address: str) -> str:
    if remote := _REMOTE.fullmatch(address):
        address = f"{remote[1] or remote[2]}/{remote[3].lstrip('/')}".lower()
    else:
        address = os.path.realpath(address.removeprefix("file://").replace("\0", ""))
    return address.rstrip("/").removesuffix(".git").rstrip("/")
