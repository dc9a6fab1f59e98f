import builtins
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    Field,
    create_model,
    field_validator,
    model_validator,
)

from benchwright.benchmark.case import Case
from benchwright.config.options import Options, Texts
from benchwright.criteria.base import Subject, unknown_keys
from benchwright.criteria.judged import PROMPTS, Judged
from benchwright.errors import Problem, suggest
from benchwright.models.structured import not_blank
from benchwright.results import Result, scored
from benchwright.setting import Setting

SHIPPED = {file.stem: file for file in sorted((Path(__file__).parent / "rubrics").glob("*.yaml"))}

Said = Annotated[str, AfterValidator(not_blank)]


class Assessment(BaseModel):
    reason: Said
    missing: str
    level: str


class Example(Options):
    response: Annotated[str, Field(validation_alias=AliasChoices("response", "output"))]
    level: float
    """The one that it deserves."""
    query: str | None = None
    """What it responds to."""


class Rubric(Judged):
    """A judge picks the level that describes one quality of the response, and says why and what is missing."""

    revision: ClassVar[int] = 1
    reads_keys: ClassVar[tuple[str, ...]] = ("query", "history")
    prompt_file: ClassVar[Path] = PROMPTS / "rubric.txt"
    operational: ClassVar[frozenset[str]] = Judged.operational | {"template", "examples"}

    template: str | None = None
    """A shipped rubric, whose question and levels apply unless you give your own."""
    question: Said = ""
    """The one quality to judge."""
    levels: dict[float, Said] = Field(default_factory=dict)
    """Each level's description. Levels from 0 to 1 are the scores; others, such as 1 to 5, are scaled."""
    show: Texts = Field(default_factory=list)
    """Keys of the case that the judge sees too, such as expected_response."""
    examples: list[Example] = Field(default_factory=list)
    """They are judged before a run, which does not start if one gets another level."""

    @field_validator("template")
    @classmethod
    def _is_shipped(cls, name: str | None) -> str | None:
        if name is not None and name not in SHIPPED:
            raise ValueError(f'no rubric is named "{name}". {suggest(name, SHIPPED, "rubrics")}')
        return name

    @model_validator(mode="after")
    def _fill_from_the_template(self) -> Self:
        if self.template:
            shipped = yaml.safe_load(SHIPPED[self.template].read_text(encoding="utf-8"))
            self.question = self.question or shipped["question"]
            self.levels = self.levels or {float(level): text for level, text in shipped["levels"].items()}
        if not self.question or len(self.levels) < 2:
            raise ValueError(f"needs a question and at least two levels, or a template: {', '.join(SHIPPED)}.")
        for example in (example for example in self.examples if example.level not in self.levels):
            raise ValueError(f"an example has the level {example.level:g}. The levels are: {', '.join(self.scores)}.")
        return self

    @cached_property
    def scores(self) -> dict[str, float]:
        """By the level's name, from the lowest."""
        low, high = min(self.levels), max(self.levels)
        low, high = (0, 1) if low >= 0 and high <= 1 else (low, high)
        return {_name(level): (level - low) / (high - low) for level in sorted(self.levels)}

    @cached_property
    def _shape(self) -> builtins.type[Assessment]:
        return create_model("Assessment", __base__=Assessment, level=(one_of(self.scores), ...))

    @cached_property
    def text(self) -> str:
        levels = (f"- {_name(level)}: {text}" for level, text in sorted(self.levels.items()))
        return "\n".join([f"Rubric: {self.question}", "", "Levels, from the lowest:", *levels])

    def instructions(self) -> str:
        return f"{super().instructions()}\n\n{self.text}"

    def required_keys(self) -> tuple[str, ...]:
        return ()

    def case_keys(self) -> list[str]:
        return super().case_keys() + self.show

    def problems(self, setting: Setting) -> list[Problem]:
        return super().problems(setting) + unknown_keys(self.show, setting, "show")

    def material(self, case: Case, outputs: dict[str, Any]) -> dict[str, Any]:
        return {
            "conversation": self.key(case, "history"),
            "question": self.key(case, "query") or case.inputs or None,
            **{f"given-{key}": case.values.get(key) for key in self.show},
            "response": self.output(outputs, "response"),
        }

    async def score(self, subject: Subject) -> Result:
        if not self.output(subject.outputs, "response").strip():
            lowest = next(iter(self.scores))
            return scored(self.scores[lowest], "The response is empty.", lowest)
        found = await self.ask(subject, self._shape)
        missing = found.missing.strip()
        reason = f"{found.reason} Missing: {missing}" if missing else found.reason
        return scored(self.scores[found.level], reason, found.level)


def one_of(levels: Iterable[str]) -> Any:
    """The type of a level in a judge's reply."""
    return Annotated[Literal[tuple(levels)], BeforeValidator(_name)]


def _name(level: Any) -> Any:
    """A judge may write the level 1 as 1.0, or without quotes."""
    try:
        return level if isinstance(level, bool) else f"{float(level):g}"
    except (TypeError, ValueError, OverflowError):
        return level
