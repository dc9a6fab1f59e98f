"""What every target is."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

from benchwright.config.plugins import Plugin
from benchwright.errors import Problem, suggest
from benchwright.models.calls import Trace
from benchwright.setting import PlannedCall, Setting
from benchwright.templates import Template, check_templates

Outputs = dict[str, Any]


@dataclass(slots=True)
class Question:
    """All that a target may know of a case."""

    case_id: str
    repetition: int
    inputs: dict[str, Any]


@dataclass
class ReadyTarget:
    answer: Callable[[Question, Trace], Awaitable[Outputs]]
    """Raises CaseFailed when the target fails on this case."""
    identity: Any
    """Plain data that differs when the outputs may. A run is resumed only while it stays the same."""
    concurrency: int = 1
    outputs: list[str] | None = None
    """The outputs that it can give, where that is known beforehand."""
    plan: Callable[[Question], PlannedCall] | None = None
    warnings: tuple[str, ...] = ()
    timed: bool = True
    """Whether its trace tells how long an answer took."""


class Target(Plugin, ABC):
    type: str

    @abstractmethod
    async def prepare(self, setting: Setting) -> ReadyTarget:
        """Spends nothing. Raises UserError with all that would keep the target from working."""


def template_in(text: str) -> Template | None:
    """For an argument or a header, where `{#` and `{%` are likelier to be code or a password than a template."""
    return Template(check_templates(text)) if "{{" in text else None


def only_inputs(keys: Iterable[str], setting: Setting, option: str) -> list[Problem]:
    """The problems of a template that names these keys."""
    inputs = [key for key, role in setting.keys.items() if role == "input"]
    return [
        Problem(
            f'"{key}" is a {setting.keys[key]} key, and a target sees only inputs. The inputs are: {", ".join(inputs)}.'
            if key in setting.keys
            else f'no input is named "{key}". {suggest(key, inputs, "inputs")}',
            (option,),
        )
        for key in keys
        if key not in inputs
    ]
