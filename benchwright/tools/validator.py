from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, create_model, model_validator

from benchwright.benchmark.case import Role
from benchwright.config.options import Texts
from benchwright.errors import Problem
from benchwright.models.structured import not_blank
from benchwright.text import as_text, nfc
from benchwright.tools.base import Bench, Sources, Step
from benchwright.tools.cells import CellWork, Filling
from benchwright.tools.work import Text, is_blank

SCALES = {
    "1-5": {
        "5": "Flawless.",
        "4": "Good, with a small flaw.",
        "3": "Usable, with clear flaws.",
        "2": "Poor.",
        "1": "Unusable.",
    },
    "pass/fail": {"pass": "It meets the standard.", "fail": "It does not."},
    "high/medium/low": {"high": "It fully meets the standard.", "medium": "It partly does.", "low": "It does not."},
}


def _scale(value: Any) -> Any:
    if isinstance(value, dict) and len(value) > 1 and all(isinstance(meaning, str) for meaning in value.values()):
        return value
    if isinstance(value, str) and value in SCALES:
        return str(value)
    raise ValueError(f"must be {', '.join(SCALES)}, or two or more of your own, as in {{label: meaning}}.")


@cache
def _rating(labels: tuple[str, ...]) -> type[BaseModel]:
    def spelt(given: Any) -> str:
        """A server that does not enforce the schema lets "Pass" and 4.0 through."""
        label = nfc(as_text(given)).strip()
        alike = [one for one in labels if one.casefold() == label.casefold().removesuffix(".0")]
        return alike[0] if len(alike) == 1 and label not in labels else label

    reason = Annotated[Text, AfterValidator(not_blank)]
    score = Annotated[Literal[labels], BeforeValidator(spelt)]  # type: ignore[valid-type]
    return create_model("Rating", reason=(reason, ...), score=(score, ...))


class Validator(Step):
    """Rates each case, in the keys <name>_score and <name>_reason."""

    revision: ClassVar[int] = 1
    kind: ClassVar[str] = "validator"
    selecting: ClassVar[frozenset[str]] = Step.selecting | {"keep"}

    sources: Sources = Field(default_factory=dict)
    """The template's name: your key. A list where they are the same. By default, the template's own names."""
    scale: Annotated[Literal["1-5", "pass/fail", "high/medium/low"] | dict[str, str], BeforeValidator(_scale)] = "1-5"
    """Or your own labels, each with its meaning."""
    keep: Texts | None = None
    """Cases with another score, or with none because a source is empty, are left out."""

    @property
    def levels(self) -> dict[str, str]:
        return self.scale if isinstance(self.scale, dict) else SCALES[self.scale]

    @model_validator(mode="after")
    def _keeps_what_the_scale_has(self) -> Self:
        if self.keep is not None and not (self.keep and set(map(nfc, self.keep)) <= set(self.levels)):
            raise ValueError(f"keep takes labels of the scale, which are: {', '.join(self.levels)}.")
        return self

    def writes(self) -> dict[str, Role | None]:
        return {f"{self.name}_score": "metadata", f"{self.name}_reason": "metadata"}

    def work(self, bench: Bench) -> CellWork:
        score, reason = self.writes()
        filling = Filling(
            self.sources,
            "all",
            {"scale": self.levels},
            _rating(tuple(self.levels)),
            lambda reply: {score: reply.score, reason: reply.reason},
            yields_to_people=False,  # A question that someone has mended deserves a new verdict.
        )
        table = bench.table
        problems = [
            Problem(f'would overwrite the key "{key}". Rename the validator, or leave that column out.', ("name",))
            for key in (score, reason)
            if any(
                not is_blank(value) and not table.is_edited(case_id, key)
                for case_id, value in zip(table.ids, table.columns[key], strict=True)
            )
        ]
        return _Validation(self, bench, filling, problems)


class _Validation(CellWork):
    step: Validator

    def apply(self, *, pretend: bool) -> None:
        super().apply(pretend=pretend)
        if self.step.keep is None:
            return
        kept, undecided = set(map(nfc, self.step.keep)), {item.case_id for item in self.items if not item.done}
        scores, reasons = (self.table.columns[key] for key in self.step.writes())
        self.table.leave_out(
            {
                case_id: f"{self.step.name}: " + (f"scored {score}. {reason or ''}" if score else "a source is empty.")
                for case_id, score, reason in zip(self.table.ids, scores, reasons, strict=True)
                if score not in kept and case_id not in undecided
            }
        )
