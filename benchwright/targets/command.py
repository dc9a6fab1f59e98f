"""A program as the target."""

import asyncio
import time
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat

from benchwright.config.options import Texts
from benchwright.environment import USER_ENVIRONMENT
from benchwright.errors import CaseFailed, UserError
from benchwright.models.calls import Trace
from benchwright.setting import Setting
from benchwright.targets.base import Outputs, Question, ReadyTarget, Target, only_inputs
from benchwright.targets.command_files import code_fingerprint, find_program
from benchwright.targets.command_line import CommandLine, check_arguments, check_command
from benchwright.targets.outputs import OutputPaths, read_outputs
from benchwright.templates import Template, TemplateText
from benchwright.text import clip, to_json
from benchwright.workers.program import run_program


class CommandTarget(Target):
    """Runs a program for each case, without a shell, and reads the outputs from its standard output."""

    revision: ClassVar[int] = 1

    command: Annotated[list[str], Field(min_length=1), BeforeValidator(check_command), AfterValidator(check_arguments)]
    """The program and its arguments. `{{ key }}` stands for an input."""
    stdin: TemplateText | None = None
    """Its standard input, with `{{ key }}` for an input. Without it, all the inputs as one line of JSON."""
    outputs: OutputPaths | None = None
    """For each output, a JMESPath into the JSON that it prints. Without it, all that it prints is the `response`."""
    watch: Texts = Field(default_factory=list)
    """Files, folders or patterns besides its scripts whose change keeps a run from being resumed."""
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    """The most programs that run at once."""
    timeout: PositiveFloat = 300
    """Seconds that one case may take before the program is ended."""
    max_output_mb: PositiveFloat = 32
    """A program that prints more is ended."""

    async def prepare(self, setting: Setting) -> ReadyTarget:
        line, stdin = CommandLine(self.command[1:]), Template(self.stdin or "")
        if problems := only_inputs(line.keys, setting, "command") + only_inputs(stdin.keys, setting, "stdin"):
            raise UserError(*problems)
        if self.stdin is not None and not (line.keys or stdin.keys):
            raise UserError("would give every case the same input. Put one in its command or stdin, as {{ query }}.")
        program = find_program(self.command, setting.folder)
        slots = asyncio.Semaphore(self.concurrency)

        async def answer(question: Question, trace: Trace) -> Outputs:
            arguments, traceparent = line.fill(question.inputs), trace.traceparent()
            given = to_json(question.inputs) + "\n" if self.stdin is None else stdin.text(question.inputs)
            async with slots:
                setting.gateway.raise_if_stopped()
                span = trace.begin(self.command[0], time.time())
                environment = USER_ENVIRONMENT | {"TRACEPARENT": traceparent}
                call = await run_program(
                    [str(program), *arguments], given, setting.folder, environment, self.timeout, self.max_output_mb
                )
            span["seconds"], span["traceparent"] = round(call.seconds, 3), traceparent
            span["request"] = {"arguments": arguments or None, "stdin": given}
            if call.value:
                span["reply"] = call.value
            if call.printed:
                span["printed"] = call.printed
            try:
                if call.error:
                    raise CaseFailed(call.error)
                return read_outputs(self.outputs, call.value.rstrip("\r\n"))
            except CaseFailed as failure:
                span["error"] = clip(setting.secrets.in_messages(str(failure)).strip(), 500)
                raise CaseFailed(span["error"]) from None

        code = code_fingerprint(program, self.command[1:], self.watch, setting.folder)
        return ReadyTarget(
            answer,
            identity=[self.command, self.stdin, self.outputs, code],
            concurrency=self.concurrency,
            outputs=list(self.outputs or ["response"]),
        )
