"""A command's arguments, in which an input is always data: never the program, an option or code."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchwright.errors import CaseFailed
from benchwright.targets.base import template_in

INTERPRETER = re.compile(r"(ba|da|z|k|fi|c)?sh|(python|pypy|perl|ruby|php)[\d.]*|node|deno|bun|pwsh|Rscript")
_TAKES_CODE = re.compile(r"-[a-zA-Z]*[ce]|-[prE]|--(eval|print|command)|-Command|eval")


def check_command(command: Any) -> Any:
    if isinstance(command, str):
        raise ValueError('must be a list, since no shell splits it: [python, agent.py, "--query={{ query }}"].')
    return command


def check_arguments(command: list[str]) -> list[str]:
    for at, argument in enumerate(command):
        if "\0" in argument:
            raise ValueError("holds a NUL character, which no argument can carry.")
        if not template_in(argument):
            continue
        if at == 0:
            raise ValueError("an input can fill an argument, but cannot name the program.")
        if _is_code(command[:at]):
            raise ValueError(
                f"the argument after {command[at - 1]} is run as code, so an input cannot fill it. Let the code read "
                """standard input or a later argument: [sh, -c, 'agent "$1"', sh, "{{ query }}"]."""
            )
    return command


def _is_code(before: list[str]) -> bool:
    """Whether the next argument is an interpreter's code. After a script's name, an option is the script's own."""
    if not _TAKES_CODE.fullmatch(before[-1]):
        return False
    for argument in reversed(before[:-1]):
        if INTERPRETER.fullmatch(Path(argument).name):
            return True
        if argument == "-m" or re.search(r"[./\s]", argument):
            return False
    return False


class CommandLine:
    def __init__(self, arguments: list[str]) -> None:
        self._arguments = [(argument, template_in(argument)) for argument in arguments]
        self.keys = [key for _, template in self._arguments if template for key in template.keys]

    def fill(self, inputs: Mapping[str, Any]) -> list[str]:
        filled, options_ended = [], False
        for written, template in self._arguments:
            text = template.text(inputs) if template else written
            if "\0" in text:
                raise CaseFailed("An input holds a NUL character, which no argument can carry. Read it from stdin.")
            if text.startswith("-") and not (written.startswith("-") or options_ended):
                raise CaseFailed(
                    f'{written} starts with "-" in this case, so the program would take it for an option. '
                    f'Put "--" before it, or join it to its option, as in "--query={written}".'
                )
            filled.append(text)
            options_ended = options_ended or written == "--"
        return filled
