from typing import Annotated, ClassVar, Literal

from pydantic import Field

from benchwright.benchmark.case import CASE_ID, Role
from benchwright.benchmark.values import LIST_KEYS
from benchwright.config.sources import Key
from benchwright.errors import Problem
from benchwright.tools.base import Bench, Sources, Step, word_or_ids
from benchwright.tools.cells import CellWork, Filling, value_shape


class Generator(Step):
    """Writes one key from others, which it never changes."""

    revision: ClassVar[int] = 1
    kind: ClassVar[str] = "generator"
    selecting: ClassVar[frozenset[str]] = Step.selecting | {"fill", "role"}

    tool: str
    sources: Sources = Field(default_factory=dict)
    """The template's name: your key. A list where they are the same. By default, the template's own names."""
    target: Key
    """The key to write. It may be new."""
    role: Literal["reference", "metadata"] | None = None
    """For a new key. By default one whose name starts with expected_ or reference_ is a reference."""
    fill: Annotated[Literal["empty", "all"] | list[str], word_or_ids("empty", "all")] = "empty"
    """The empty cells, all of them, or those of a list of cases."""

    def writes(self) -> dict[str, Role | None]:
        return {
            self.target: self.role
            or ("reference" if self.target.startswith(("expected_", "reference_")) else "metadata")
        }

    def work(self, bench: Bench) -> CellWork:
        problems = []
        template = self.prompt_template(bench.setting)
        if self.target in (*(self.sources.values() or template.sources_among(bench.table.keys)), CASE_ID):
            problems.append(
                Problem("is one of the sources, or the id. To rewrite a key, use the modifier.", ("target",))
            )
        if self.role and (role := bench.table.keys[self.target]) != self.role:
            problems.append(Problem(f'"{self.target}" is there already, as {role}.', ("role",)))
        request, shape = {"target": self.target, "is_list": self.target in LIST_KEYS}, value_shape(self.target)
        filling = Filling(self.sources, self.fill, request, shape, lambda reply: {self.target: reply.value})
        return CellWork(self, bench, filling, problems)
