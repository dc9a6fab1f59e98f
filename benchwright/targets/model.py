"""A prompt and a model as the target."""

from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator

from benchwright.config.options import Json, ModelName
from benchwright.conversation import read_calls
from benchwright.errors import CaseFailed, Problem, UserError
from benchwright.models.calls import Trace
from benchwright.models.chat import prompt_tokens
from benchwright.models.transport import Messages
from benchwright.setting import PlannedCall, Setting
from benchwright.targets.base import Outputs, Question, ReadyTarget, Target, only_inputs, template_in
from benchwright.targets.offers import as_response_format, as_tools, check_tools
from benchwright.templates import Template, TemplateText
from benchwright.text import as_data, as_text

_CHOICES = ("auto", "required", "none")


class ModelTarget(Target):
    """Sends a prompt to one of the config's models, after the case's `history` unless a template places that."""

    revision: ClassVar[int] = 2

    model: ModelName
    system: TemplateText | None = None
    """The system message. `{{ key }}` stands for an input."""
    prompt: TemplateText = "{{ query }}"
    """The user message. `{{ key }}` stands for an input."""
    tools: Annotated[Json, AfterValidator(check_tools)] = None
    """A list of `{name, description, parameters}`, or `"{{ key }}"` for an input that holds each case's own."""
    tool_choice: Json = None
    """`auto`, `required`, `none` or a tool's name."""
    response_format: Annotated[Json, AfterValidator(as_response_format)] = None
    """The JSON Schema of the reply, or OpenAI's `response_format` as it is."""

    def models(self) -> list[str]:
        return [self.model]

    async def prepare(self, setting: Setting) -> ReadyTarget:
        system, prompt = Template(self.system or ""), Template(self.prompt)
        own_tools = template_in(self.tools) if isinstance(self.tools, str) else None
        problems = only_inputs(system.keys, setting, "system") + only_inputs(prompt.keys, setting, "prompt")
        problems += only_inputs(own_tools.keys if own_tools else (), setting, "tools") + self._choice_problems()
        if problems:
            raise UserError(*problems)
        model = setting.model(self.model)

        def messages(question: Question) -> Messages:
            opening = [{"role": "system", "content": system.text(question.inputs)}] if self.system else []
            history = [
                turn if isinstance(turn, dict) else {"role": "user", "content": as_text(turn)}
                for turn in (None if "history" in system.keys + prompt.keys else question.inputs.get("history")) or []
            ]
            return [*opening, *history, {"role": "user", "content": prompt.text(question.inputs)}]

        def params(question: Question) -> dict[str, Any]:
            try:
                tools = as_tools(as_data(own_tools.value(question.inputs)) or []) if own_tools else self.tools
            except ValueError as error:
                raise CaseFailed(f"The case's tools cannot be offered: {error}") from None
            choice = self.tool_choice
            if isinstance(choice, str) and choice not in _CHOICES:
                choice = {"type": "function", "function": {"name": choice}}
            wanted = {"tools": tools, "tool_choice": tools and choice, "response_format": self.response_format}
            return {name: value for name, value in wanted.items() if value}

        async def answer(question: Question, trace: Trace) -> Outputs:
            reply = await model.complete(messages(question), params(question), trace)
            # Without their random ids, equal calls are equal outputs, and so keep their verdicts and reviews.
            calls = [{"name": call.name, "arguments": call.arguments} for call in read_calls(reply.tool_calls)]
            return {"response": reply.text, "tool_calls": calls}

        return ReadyTarget(
            answer,
            identity=[model.endpoint, self.system, self.prompt, self.tools, self.tool_choice, self.response_format],
            concurrency=model.options.concurrency,
            outputs=["response", "tool_calls"],
            plan=lambda question: PlannedCall(self.model, prompt_tokens(messages(question), params(question))),
        )

    def _choice_problems(self) -> list[Problem]:
        if self.tool_choice is not None and not self.tools:
            return [Problem("needs `tools` to choose from.", ("tool_choice",))]
        if isinstance(self.tools, list) and not isinstance(self.tool_choice, dict | None):
            choices = [*_CHOICES, *(tool["function"]["name"] for tool in self.tools)]
            if self.tool_choice not in choices:
                return [Problem(f"must be one of: {', '.join(choices)}.", ("tool_choice",))]
        return []
