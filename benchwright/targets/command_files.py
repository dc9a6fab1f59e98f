"""The files behind a command: its program, and the code whose change must keep a run from being resumed."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from benchwright.environment import USER_ENVIRONMENT
from benchwright.errors import Problem, UserError
from benchwright.targets.command_line import INTERPRETER
from benchwright.text import digest

CODE = {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".r", ".go", ".java", ".jar"}


def find_program(command: list[str], folder: Path) -> Path:
    name = command[0]
    if "/" not in name:
        if not (found := shutil.which(name, path=USER_ENVIRONMENT.get("PATH"))):
            advice = f" For the file beside the config, write ./{name}." if _is_file(folder / name) else ""
            raise _problem(f'there is no program "{name}" on the PATH.{advice}')
        program = Path(found).absolute()
    elif not _is_file(program := (folder / os.path.expanduser(name)).absolute()):  # noqa: PTH111
        raise _problem(f"there is no file {program}.")
    elif not os.access(program, os.X_OK):
        raise _problem(f"{program} is not executable. Run chmod +x on it, or name its interpreter first.")
    for script in command[1:2] if INTERPRETER.fullmatch(program.name) else ():
        is_named = Path(script).suffix.lower() in CODE and not any(sign in script for sign in "{:")
        if is_named and not script.startswith("-") and not _is_file(folder / script):
            raise _problem(f"there is no file {folder / script}.")
    return program


def code_fingerprint(program: Path, arguments: list[str], watched: list[str], folder: Path) -> str:
    """Other files that the arguments name are left out, since the program may write to them."""
    files = {program, *_scripts(program, arguments, folder)}
    for pattern in watched:
        try:
            found = [file for path in folder.glob(pattern) for file in (path, *path.rglob("*")) if _is_file(file)]
        except (ValueError, NotImplementedError, IndexError):
            found = []
        if not found:
            raise UserError(Problem(f'"{pattern}" matches no file, starting from {folder}.', ("watch",)))
        files.update(file for file in found if "__pycache__" not in file.parts)
    hashes = []
    for file in files:
        with suppress(OSError), file.open("rb") as content:  # A program may be executable and not readable.
            hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
    return digest(sorted(hashes))


def _scripts(program: Path, arguments: list[str], folder: Path) -> Iterator[Path]:
    """With the files of the same kind beside them, which they may import."""
    named = [program]
    for before, argument in pairwise([program.name, *arguments]):
        if before == "-m" and (module := argument.partition(".")[0]).isidentifier():
            yield from (folder / module).rglob("*.py")
            named.append(folder / f"{module}.py")
        elif INTERPRETER.fullmatch(before) and _is_file(folder / argument):
            yield folder / argument
        named += [folder / word for word in {argument, argument.rpartition("=")[2], *argument.split()}]
    for file in named:
        if file.suffix.lower() in CODE and _is_file(file):
            yield from file.parent.glob(f"*{file.suffix}")


def _is_file(path: Path) -> bool:
    """An argument may be too long to be a file's name, which Path.is_file takes for an error."""
    return os.path.isfile(path)  # noqa: PTH113


def _problem(message: str) -> UserError:
    return UserError(Problem(message, ("command",)))
