from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from benchwright.benchmark.case import Role
from benchwright.config.options import Texts
from benchwright.errors import Problem, UserError
from benchwright.text import nfc
from benchwright.tools.base import Bench, Step, unknown_keys
from benchwright.tools.work import Work

MAX_EXAMPLES = 50
MADE_BY, MADE_FROM = "made_by_step", "made_from_case"


def _examples(value: Any) -> Any:
    if isinstance(value, list) and len(value) <= MAX_EXAMPLES and all(isinstance(item, str) for item in value):
        return value
    if str(value).isdecimal() and int(value) <= MAX_EXAMPLES:
        return int(value)
    raise ValueError(f"must be a number of reference rows or a list of case ids, {MAX_EXAMPLES} at most.")


class Augmenter(Step):
    """Adds rows at the end: new ones, or other versions of each case."""

    revision: ClassVar[int] = 1
    kind: ClassVar[str] = "augmenter"
    selecting: ClassVar[frozenset[str]] = Step.selecting | {"rows", "total", "per_case"}

    tool: str
    columns: Annotated[Texts, Field(min_length=1)] = Field(default=["query"])
    """The keys that it writes."""
    examples: Annotated[int | list[str], BeforeValidator(_examples)] = 10
    """How many reference rows to show, or a list of case ids. They are pinned at the first build."""
    rows: Annotated[NonNegativeInt, Field(le=1_000_000)] | None = None
    """How many new rows."""
    total: Annotated[NonNegativeInt, Field(le=1_000_000)] | None = None
    """Or: top the benchmark up to this size, after validation."""
    per_case: Annotated[int, Field(ge=1, le=20)] | None = None
    """Or: so many versions of each case, which keep its references and its group."""

    @model_validator(mode="after")
    def _says_how_many(self) -> Self:
        if [self.rows, self.total, self.per_case].count(None) != 2:
            raise ValueError("needs exactly one of rows, total and per_case.")
        self.columns = list(dict.fromkeys(map(nfc, self.columns)))
        return self

    def writes(self) -> dict[str, Role | None]:
        return dict.fromkeys([MADE_BY, MADE_FROM] if self.per_case else [MADE_BY], "metadata")

    def work(self, bench: Bench) -> Work:
        from benchwright.tools.new_rows import NewRows
        from benchwright.tools.rewrites import Rewrites, Typos

        problems = unknown_keys(self.columns, bench.table, "columns")
        if self.prompt_template(bench.setting).per_case and not self.per_case:
            problems.append(Problem("is required by this template, which makes versions of each case.", ("per_case",)))
        if self.per_case and (kept := [key for key in self.columns if bench.table.keys.get(key, "input") != "input"]):
            problems.append(Problem(f"takes only inputs here: a version keeps its case's {kept[0]}.", ("columns",)))
        if problems:
            raise UserError(*problems)
        return (Typos if self.template == "typos" else Rewrites if self.per_case else NewRows)(self, bench)
