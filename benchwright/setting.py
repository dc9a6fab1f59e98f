"""What targets and criteria are given to work with."""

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


@dataclass
class Setting:
    folder: Path
    """The config's folder."""
    project: Path
    keys: dict[str, Role]
    benchmark: "Benchmark | None"
    """None if it could not be built. The rest is then still checked, so that all problems are reported at once."""
    repetitions: int
    gateway: "Gateway"
    models: "dict[str, ChatModel]"
    cleanup: AsyncExitStack
    """Closed when the command ends."""

    def model(self, name: str) -> "ChatModel":
        if name not in self.models:
            raise UserError()  # What is wrong with the model has been reported under `models`.
        return self.models[name]


@dataclass(frozen=True)
class PlannedCall:
    """A request that a case would need, for `check` to count and price."""

    model: str | None = None
    prompt_tokens: int = 0
