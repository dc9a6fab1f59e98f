"""Who started a run, and from which commit."""

import getpass
import subprocess
from pathlib import Path


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under an id that has no name.
        return "unknown"


def current_commit(folder: Path) -> str | None:
    try:
        found = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=folder, capture_output=True, text=True)
    except OSError:
        return None
    return found.stdout.strip() if found.returncode == 0 else None
