"""A prompt and a model as the target."""

from typing import ClassVar

from benchwright.config.options import ModelName
from benchwright.errors import UserError
from benchwright.models.calls import Trace
from benchwright.models.chat import prompt_tokens
from benchwright.models.transport import Messages
from benchwright.setting import PlannedCall, Setting
from benchwright.targets.base import Outputs, Question, ReadyTarget, Target, only_inputs
from benchwright.templates import Template, TemplateText
from benchwright.text import as_text


class ModelTarget(Target):
    """Sends a prompt to one of the config's models, after the case's `history` unless a template places that."""

    revision: ClassVar[int] = 1

    model: ModelName
    system: TemplateText | None = None
    """The system message. `{{ key }}` stands for an input."""
    prompt: TemplateText = "{{ query }}"
    """The user message. `{{ key }}` stands for an input."""

    def models(self) -> list[str]:
        return [self.model]

    async def prepare(self, setting: Setting) -> ReadyTarget:
        system, prompt = Template(self.system or ""), Template(self.prompt)
        if problems := only_inputs(system.keys, setting, "system") + only_inputs(prompt.keys, setting, "prompt"):
            raise UserError(*problems)
        model = setting.model(self.model)

        def messages(question: Question) -> Messages:
            opening = [{"role": "system", "content": system.text(question.inputs)}] if self.system else []
            history = [
                turn if isinstance(turn, dict) else {"role": "user", "content": as_text(turn)}
                for turn in (None if "history" in system.keys + prompt.keys else question.inputs.get("history")) or []
            ]
            return [*opening, *history, {"role": "user", "content": prompt.text(question.inputs)}]

        async def answer(question: Question, trace: Trace) -> Outputs:
            reply = await model.complete(messages(question), trace)
            return {"response": reply.text} | ({"tool_calls": reply.tool_calls} if reply.tool_calls else {})

        return ReadyTarget(
            answer,
            identity=[model.endpoint, self.system, self.prompt],
            concurrency=model.options.concurrency,
            outputs=["response", "tool_calls"],
            plan=lambda question: PlannedCall(self.model, prompt_tokens(messages(question))),
        )
