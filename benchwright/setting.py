"""What steps, targets and criteria are given to work with."""

from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from benchwright.benchmark.case import Role
from benchwright.errors import UserError

if TYPE_CHECKING:
    from benchwright.benchmark.version import Benchmark
    from benchwright.models.chat import ChatModel
    from benchwright.models.gateway import Gateway
    from benchwright.models.roster import Roster
    from benchwright.redaction import Secrets


@dataclass
class Setting:
    folder: Path
    """The config's folder."""
    project: Path
    keys: dict[str, Role]
    benchmark: "Benchmark | None"
    """None if it cannot be built, or has yet to be generated. The rest is checked all the same."""
    repetitions: int
    gateway: "Gateway"
    models: "Roster"
    secrets: "Secrets"
    cleanup: AsyncExitStack
    """Closed when the command ends."""
    keep_rows: float | None = None
    """Seconds."""

    def model(self, name: str) -> "ChatModel":
        if name not in self.models.opened:
            raise UserError()  # What is wrong with the model has been reported under `models`.
        return self.models.opened[name]


@dataclass(frozen=True)
class PlannedCall:
    """A request that a case would need, for `check` to count and price."""

    model: str | None = None
    prompt_tokens: int = 0
