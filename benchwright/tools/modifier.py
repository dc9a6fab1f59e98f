from typing import Annotated, ClassVar, Literal

from benchwright.benchmark.case import Role
from benchwright.config.sources import Key
from benchwright.errors import UserError
from benchwright.tools.base import Bench, Step, unknown_keys, word_or_ids
from benchwright.tools.cells import CellWork, Filling, value_shape


class Modifier(Step):
    """Rewrites one key."""

    revision: ClassVar[int] = 1
    kind: ClassVar[str] = "modifier"
    selecting: ClassVar[frozenset[str]] = Step.selecting | {"fill"}

    tool: str
    target: Key
    """The key to rewrite. The prompt knows it as `text`."""
    fill: Annotated[Literal["all"] | list[str], word_or_ids("all")] = "all"
    """All cases, or a list of them."""

    def writes(self) -> dict[str, Role | None]:
        return {self.target: None}

    def work(self, bench: Bench) -> CellWork:
        shape = value_shape(self.target)
        filling = Filling({"text": self.target}, self.fill, {}, shape, lambda reply: {self.target: reply.value})
        if problems := unknown_keys([self.target], bench.table, "target"):
            raise UserError(*problems)
        return CellWork(self, bench, filling, [])
