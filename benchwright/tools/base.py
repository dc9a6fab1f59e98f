"""What every step is."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from benchwright.benchmark.case import Role
from benchwright.config.options import ModelName
from benchwright.config.plugins import Plugin
from benchwright.config.sources import Key
from benchwright.errors import Problem, UserError, suggest
from benchwright.setting import Setting
from benchwright.templates import TemplateText
from benchwright.text import digest, nfc
from benchwright.tools.prompts import PromptTemplate, frame, load_template, shipped

if TYPE_CHECKING:
    from benchwright.benchmark.table import CaseTable
    from benchwright.tools.lock import Lock
    from benchwright.tools.work import Work

_REPLY_LIMITS = ("max_tokens", "max_completion_tokens")
"""They change no reply that came whole, so raising one for the cells that were cut off remakes no other."""


def _step_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,63}", name := nfc(name)):
        raise ValueError('a step\'s name becomes part of keys and ids. Use up to 64 letters, digits, "-" and "_".')
    return name


def _same_names(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    return (
        {name: name for name in names} if isinstance(names, list) and all(isinstance(n, str) for n in names) else value
    )


def word_or_ids(*words: str) -> BeforeValidator:
    def check(value: Any) -> Any:
        if (isinstance(value, list) and value and all(isinstance(item, str) for item in value)) or value in words:
            return value if isinstance(value, list) else str(value)
        raise ValueError(f"must be {', '.join(words)}, or a list of case ids.")

    return BeforeValidator(check)


Sources = Annotated[
    dict[Key, Key], BeforeValidator(_same_names, json_schema_input_type=dict[str, str] | list[str] | str)
]


@dataclass
class Bench:
    """What a step works on."""

    table: "CaseTable"
    lock: "Lock"
    touched: set[str]
    """The cases that a person has edited."""
    setting: Setting
    awaits_rows: bool = False
    """Whether an earlier step has rows still to make, so that a case which is not there may yet come."""
    limit: int | None = None
    """For a sample, the most rows."""
    more: int = 0
    """Rows to make besides, for those that validation removed."""


class Step(Plugin, ABC):
    kind: ClassVar[str]
    """The `tool` of the templates that it takes."""
    selecting: ClassVar[frozenset[str]] = frozenset({"name", "approval"})
    """Options that choose which cases it works on or how many, and so are no part of a draft."""

    name: Annotated[str, AfterValidator(_step_name)]
    model: ModelName | None = None
    template: str | None = None
    """A shipped template, which `benchwright templates` lists, or a file of your own."""
    relation: TemplateText | None = None
    """How what is read relates to what is written."""
    instruction: TemplateText | None = None
    """What to do. With a template, it is added to the template's."""
    system_prompt: TemplateText | None = None
    """The whole system prompt, in place of a template or an instruction."""
    approval: bool = False
    """Wait after the sample until a person approves."""

    _sampled_cases: frozenset[str] | None = None

    @model_validator(mode="after")
    def _has_one_prompt(self) -> Self:
        if bool(self.system_prompt) == bool(self.template or self.instruction or self.relation):
            raise ValueError("needs either a template or an instruction, or else a whole system_prompt.")
        return self

    @abstractmethod
    def work(self, bench: Bench) -> "Work":
        """Spends nothing. Raises UserError with all that would keep the step from working on this table."""

    @abstractmethod
    def writes(self) -> dict[str, Role | None]:
        """The keys that it fills, each with the role that it gets if it is new, or None if it must be there."""

    def for_sample(self, cases: Collection[str]) -> Self:
        """The same step, which passes over all other cases."""
        step = self.model_copy()
        step._sampled_cases = frozenset(cases)
        return step

    @property
    def sampled_cases(self) -> frozenset[str] | None:
        return self._sampled_cases

    def models(self) -> list[str]:
        return [self.model] if self.model else []

    def prompt_template(self, setting: Setting) -> PromptTemplate:
        if not self.template:
            return PromptTemplate(instruction="")
        try:
            template = load_template(self.template, setting.folder)
        except UserError as error:
            raise UserError(Problem(str(error), ("template",))) from None
        if template.tool not in (None, self.kind):
            raise UserError(Problem(f"is for the {template.tool}, not the {self.kind}.", ("template",)))
        if template.needs_instruction and not self.instruction:
            raise UserError(Problem(f"is required by this template. {template.needs_instruction}", ("instruction",)))
        return template

    def system(self, template: PromptTemplate) -> str:
        further = "Further instruction:" if template.instruction and self.instruction else None
        task = filter(None, (template.instruction.strip(), self.relation, further, self.instruction))
        return self.system_prompt or "\n\n".join([frame("rules"), "Task:", *task])

    def fingerprint(self, setting: Setting) -> str:
        """A shipped template counts by its name, so that better wording in a later release remakes nobody's cells."""
        options = self.model_dump(mode="json", exclude={*self.selecting, "model"}, exclude_defaults=True)
        if self.template and self.template not in shipped():
            options["template"] = self.prompt_template(setting).model_dump(exclude={"about"}, exclude_defaults=True)
        return digest([options, self.code_fingerprint(), self.model_identity(setting)])

    def model_identity(self, setting: Setting) -> tuple[str, dict[str, Any]] | None:
        if not self.model:
            return None
        name, params = setting.models.options(self.model).identity
        return name, {param: value for param, value in params.items() if param not in _REPLY_LIMITS}


def unknown_keys(keys: Iterable[str], table: "CaseTable", option: str) -> list[Problem]:
    return [
        Problem(f'no key is named "{key}" at this step. {suggest(key, table.keys, "keys")}', (option,))
        for key in keys
        if key not in table.keys
    ]
