"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchwright.errors import UserError


def check_place(path: Path) -> None:
    """Raises if a file could not be written here. Creates nothing."""
    try:
        if path.is_dir():
            raise UserError(f"cannot write {path}: it is a folder. Name a file.")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise UserError(f"cannot write {path}: {folder} is a file, not a folder. Choose another place.")
        if not os.access(folder, os.W_OK | os.X_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise UserError(f"cannot write {path}: permission denied. Choose another place.")
    except OSError as error:
        raise _unwritable(path, error) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, which takes the place of `path` if the block succeeds."""
    check_place(path)
    target = path.resolve()  # A link stays a link.
    temporary = target.with_name(f".benchwright-{secrets.token_hex(6)}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield temporary
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> UserError:
    hint = " If it is open in another program, close it." if isinstance(error, PermissionError) else ""
    return UserError(f"cannot write {path}: {error.strerror or error}.{hint}")
