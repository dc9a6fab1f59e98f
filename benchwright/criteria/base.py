"""What every criterion is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from pydantic import Field, NonNegativeFloat, field_validator

from benchwright.benchmark.case import Case
from benchwright.config.options import Texts
from benchwright.config.plugins import Plugin
from benchwright.errors import CaseFailed, Problem, suggest
from benchwright.models.calls import Trace
from benchwright.results import Result, skipped
from benchwright.setting import PlannedCall, Setting
from benchwright.text import as_text, digest, map_texts, nfc


@dataclass(slots=True)
class Subject:
    """What a criterion is asked to score."""

    case: Case
    outputs: dict[str, Any]
    repetition: int
    trace: Trace
    setting: Setting


class Criterion(Plugin, ABC):
    reads_outputs: ClassVar[tuple[str, ...]] = ("response",)
    reads_keys: ClassVar[tuple[str, ...]] = ()
    waits: ClassVar[bool] = False
    """Whether scoring waits for something, such as a judge or a database. Such criteria are run side by side."""
    is_opinion: ClassVar[bool] = False
    """Whether a judge or a rater gives its scores, and no rule. Such criteria are audited."""
    operational: ClassVar[frozenset[str]] = frozenset({"weight"})
    """Options that change no result, and so are no part of the fingerprint."""

    type: str
    weight: NonNegativeFloat = 1
    """Its weight in the overall score."""
    keys: dict[str, str] = Field(default_factory=dict)
    """Your own names for the keys and outputs that it reads, as in {expected_response: gold}."""
    where: dict[str, Texts] = Field(default_factory=dict)
    """Score only the cases whose keys have these values."""

    @field_validator("keys")
    @classmethod
    def _rebind_only_what_is_read(cls, keys: dict[str, str]) -> dict[str, str]:
        read = [*cls.reads_keys, *cls.reads_outputs]
        for name in keys.keys() - read:
            raise ValueError(f'this criterion reads no "{name}". {suggest(name, read, "names that it reads")}')
        return keys

    @abstractmethod
    async def score(self, subject: Subject) -> Result:
        """Raises CaseFailed where no result can be had."""

    def required_keys(self) -> tuple[str, ...]:
        """The keys that the benchmark must have. A case in which one is blank is skipped."""
        return self.reads_keys

    def required_outputs(self) -> list[list[str]]:
        """A target must be able to give one output of each list."""
        return list(map(self.output_names, self.reads_outputs))

    def needs_timing(self) -> bool:
        """Whether it reads how long the target took, which a recorded target cannot tell."""
        return False

    def slots(self) -> int:
        """How many cases it can work on at once, besides those that its models can."""
        return 0

    async def prepare(self, setting: Setting) -> None:
        """Starts what scoring needs, before `problems` and `identity` are asked. Raises UserError."""

    async def inspect(self, setting: Setting) -> list[Problem]:
        """What only `check` looks for, because it takes long: faults that a run would record as errors."""
        return []

    def database_keys(self) -> list[str]:
        """The keys that choose a case's database, which is part of what makes two cases ask the same thing."""
        return []

    def case_keys(self) -> list[str]:
        """The keys of a case on which its result depends, as far as that is known."""
        return [*(self.keys.get(name, name) for name in self.reads_keys), *self.database_keys()]

    def verdict_outputs(self) -> list[str]:
        """The outputs that hold a verdict on the answer, and are no part of it."""
        return []

    def plan(self, case: Case) -> list[PlannedCall]:
        return []

    def identity(self, setting: Setting) -> Any:
        """Whatever decides its results, besides its options and its code."""
        return None

    def data(self, setting: Setting) -> Any:
        """The data that it scores against. Other data gives other results, but leaves people's labels standing."""
        return None

    def fingerprint(self, setting: Setting) -> str:
        """Defaults are left out, so that a new option changes no fingerprint."""
        options = self.model_dump(mode="json", exclude=set(self.operational), exclude_defaults=True)
        return digest([options, self.code_fingerprint(), self.identity(setting)])

    def problems(self, setting: Setting) -> list[Problem]:
        """Spends nothing. It is asked once the keys are known, and again when cases were still to be made."""
        absent = [key for name in self.required_keys() if (key := self.keys.get(name, name)) not in setting.keys]
        problems = [
            Problem(
                f'needs the key "{key}". Add it to map, or rebind it in `keys`. {suggest(key, setting.keys, "keys")}'
            )
            for key in absent
        ]
        optional = set(self.reads_keys) - set(self.required_keys())
        problems += unknown_keys([key for name, key in self.keys.items() if name in optional], setting, "keys")
        problems += unknown_keys(self.where, setting, "where")
        if not problems and self.where and setting.benchmark is not None:
            found = list(setting.benchmark.distinct(list(self.where)))
            if not any(map(self.selects, found)):
                examples = ", ".join(as_text(values) for values in found[:5])
                problems.append(Problem(f"matches no case. The cases have values such as {examples}.", ("where",)))
        return problems

    def exemption(self, case: Case) -> Result | None:
        """A skipped result, if the criterion does not apply to the case whatever the target answers."""
        if self.where and not self.selects(case.values):
            return skipped("The case is outside this criterion's `where`.")
        for name in self.required_keys():
            if not as_text(self.key(case, name)).strip():
                return skipped(f"The case has no {self.keys.get(name, name)}.")
        return None

    def key(self, case: Case, name: str) -> Any:
        return case.values.get(self.keys.get(name, name))

    def output_names(self, name: str) -> list[str]:
        """The outputs that can stand for a name, the preferred one first."""
        return [self.keys.get(name, name)]

    def output_data(self, outputs: dict[str, Any], name: str) -> Any:
        """An output that is there but null is an empty answer. One that is absent is the target's error."""
        for candidate in self.output_names(name):
            if candidate in outputs:
                return outputs[candidate]
        raise CaseFailed(
            f'The target gave no "{self.output_names(name)[0]}". It gave: {", ".join(outputs) or "nothing"}.'
        )

    def output(self, outputs: dict[str, Any], name: str) -> str:
        """As text."""
        return as_text(self.output_data(outputs, name))

    def evidence(self, subject: Subject) -> Any:
        """Just what it reads of the outputs. A person's label holds for as long as this stays the same."""
        names = (next((n for n in self.output_names(name) if n in subject.outputs), "") for name in self.reads_outputs)
        return [map_texts(subject.outputs.get(name), nfc) for name in names]

    def evidence_hash(self, subject: Subject) -> str:
        """With the metadata that it reads, which the case's own fingerprint leaves out."""
        metadata = subject.case.metadata
        read = {key: metadata[key] for key in self._keys_besides_the_database if key in metadata}
        return digest([self.evidence(subject), read] if read else self.evidence(subject))

    @cached_property
    def _keys_besides_the_database(self) -> set[str]:
        return {*self.case_keys()} - {*self.database_keys()}

    def as_reference(self, outputs: dict[str, Any]) -> tuple[str, str] | None:
        """The key that holds what it expects, and what these outputs would put there."""
        if "expected_response" not in self.reads_keys:
            return None
        return self.keys.get("expected_response", "expected_response"), self.output(outputs, "response")

    def selects(self, values: dict[str, Any]) -> bool:
        return all(
            as_text(values[key]).strip() in [nfc(text).strip() for text in wanted] for key, wanted in self.where.items()
        )


def unknown_keys(keys: Iterable[str], setting: Setting, option: str) -> list[Problem]:
    return [
        Problem(f'no key is named "{key}". {suggest(key, setting.keys, "keys")}', (option,))
        for key in keys
        if key not in setting.keys
    ]
