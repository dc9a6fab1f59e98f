from typing import Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.textual import excerpt, quoted
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed, scored, skipped
from benchwright.text import as_text, nfc, number_in

VERDICTS = {"true": True, "pass": True, "yes": True, "good": True} | dict.fromkeys(
    ("false", "fail", "no", "bad"), False
)


class Recorded(Criterion):
    """A score that was made elsewhere, such as a person's rating, and comes as one of the target's outputs."""

    revision: ClassVar[int] = 1
    is_opinion: ClassVar[bool] = True
    reads_outputs: ClassVar[tuple[str, ...]] = ("score",)

    source: str | None = Field(default=None, alias="output")
    """The output that holds it. By default, `score`."""
    range: list[float] = Field(default=[0, 1], min_length=2, max_length=2)
    """The worst value and the best."""
    labels: dict[str, float] = Field(default_factory=dict)
    """The value of each word that may stand for one, as in {poor: 0, fair: 0.5, fine: 1}."""
    reason: str | None = None
    """The output that holds the reason for it."""

    @field_validator("labels")
    @classmethod
    def _folded(cls, labels: dict[str, float]) -> dict[str, float]:
        return {nfc(label).strip().casefold(): value for label, value in labels.items()}

    @model_validator(mode="after")
    def _is_a_scale(self) -> Self:
        if self.range[0] == self.range[1]:
            raise ValueError("range needs two different values, the worst and the best, as in [1, 5].")
        for label, value in self.labels.items():
            if not min(self.range) <= value <= max(self.range):
                raise ValueError(f'the label "{label}" stands for {value:g}, which is outside the range.')
        return self

    def output_names(self, name: str) -> list[str]:
        return [self.source] if self.source and name == "score" else super().output_names(name)

    def required_outputs(self) -> list[list[str]]:
        return super().required_outputs() + ([[self.reason]] if self.reason else [])

    def verdict_outputs(self) -> list[str]:
        return self.output_names("score") + ([self.reason] if self.reason else [])

    def evidence(self, subject: Subject) -> Any:
        """Two different answers may well have had the same rating."""
        return subject.outputs

    async def score(self, subject: Subject) -> Result:
        name, text = self.output_names("score")[0], nfc(self.output(subject.outputs, "score")).strip()
        if not text:
            return skipped(f"No {name} was recorded.")
        given_reason = excerpt(as_text(subject.outputs.get(self.reason or "")).strip(), 2000)
        word, (worst, best) = text.casefold(), self.range
        if word in VERDICTS and not self.labels and self.range == [0, 1]:
            return passed(VERDICTS[word], f"The recorded {name} is {text}. {given_reason}".strip())
        value = self.labels.get(word, number_in(text))
        if value is None:
            raise CaseFailed(f"The recorded {name} {quoted(text)} is neither a number nor one of `labels`.")
        if not min(self.range) <= value <= max(self.range):
            raise CaseFailed(f"The recorded {name} {excerpt(text)} is outside the range from {worst:g} to {best:g}.")
        reason = f"The recorded {name} is {excerpt(text)}, on a scale from {worst:g} to {best:g}. {given_reason}"
        return scored(abs(value - worst) / abs(best - worst), reason.strip(), word if word in self.labels else None)
