"""What the criteria that ask a model share."""

import builtins
from abc import abstractmethod
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from benchwright.benchmark.case import Case
from benchwright.config.options import ModelName
from benchwright.criteria.base import Criterion, Subject
from benchwright.models.chat import prompt_tokens
from benchwright.models.structured import Shape, fence
from benchwright.models.transport import Messages
from benchwright.setting import PlannedCall, Setting
from benchwright.text import as_text

PROMPTS = Path(__file__).parent / "prompts"


class Judged(Criterion):
    waits: ClassVar[bool] = True
    is_opinion: ClassVar[bool] = True
    operational: ClassVar[frozenset[str]] = Criterion.operational | {"model"}  # Its name here; see `identity`.
    prompt_file: ClassVar[Path]

    model: ModelName
    """The judge."""

    @abstractmethod
    def material(self, case: Case, outputs: dict[str, Any]) -> dict[str, Any]:
        """What the judge is shown, by the names that the prompt uses."""

    def instructions(self) -> str:
        return read_prompt(self.prompt_file)

    def models(self) -> list[str]:
        return [self.model]

    def identity(self, setting: Setting) -> Any:
        return [self.instructions(), setting.models.options(self.model).identity]

    def plan(self, case: Case) -> list[PlannedCall]:
        """Takes the outputs to be as long as the references."""
        stand_in = {self.output_names(name)[0]: as_text(case.references) for name in self.reads_outputs}
        return [PlannedCall(self.model, prompt_tokens(to_judge(self.instructions(), self.material(case, stand_in))))]

    async def ask(self, subject: Subject, shape: builtins.type[Shape], messages: Messages | None = None) -> Shape:
        messages = messages or to_judge(self.instructions(), self.material(subject.case, subject.outputs))
        return await subject.setting.model(self.model).ask(messages, shape, subject.trace, subject.repetition)


def to_judge(instructions: str, material: dict[str, Any]) -> Messages:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": fence(material)}]


@cache
def read_prompt(file: Path) -> str:
    return file.read_text(encoding="utf-8").strip()
