"""How a project is served."""

from dataclasses import dataclass
from pathlib import Path

from benchwright.server.reach import Reach


@dataclass(frozen=True)
class Settings:
    folder: Path
    """The configs are those below it."""
    reach: Reach
    port: int | None
    prefect_port: int | None
    pool: str | None
    at_once: int
    repository: str | None
    """The one whose pushes are evaluated."""
    branches: tuple[str, ...]
