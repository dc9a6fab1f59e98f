"""`--set path.to.option=value`. With no value, the option is removed."""

from typing import Any

from benchwright.config.document import parse
from benchwright.config.options import Unquoted
from benchwright.errors import OptionPath, Problem, UserError

ORIGIN = "--set"


def override(data: dict[str, Any], assignment: str) -> OptionPath:
    """Changes `data`, and returns the first option on the way that the file's own text no longer stands for."""
    name, equals, text = assignment.partition("=")
    if not equals or not name.strip():
        raise UserError(Problem("takes path.to.option=value.", file=ORIGIN))
    steps = name.strip().split(".")
    holder: Any = data
    path: OptionPath = ()
    created: OptionPath = ()
    while True:
        key, steps = _next_key(holder, steps, path)
        path = (*path, key)
        if not steps and not text:
            holder.pop(key) if isinstance(holder, list) else holder.pop(key, None)
            return created or path
        if not steps:
            holder[key] = _value(text)
            return created or path
        present = holder.get(key) if isinstance(holder, dict) else holder[key]
        if isinstance(present, str):
            raise UserError(
                Problem(f"is written as a single value, so it has no {steps[0]}. Set it whole.", path, ORIGIN)
            )
        if present is None:
            holder[key] = {}
            created = created or path
        holder = holder[key]


def _next_key(holder: Any, steps: list[str], path: OptionPath) -> tuple[Any, list[str]]:
    if isinstance(holder, list):
        if not steps[0].isdecimal() or int(steps[0]) >= len(holder):
            raise UserError(Problem(f"is a list of {len(holder)}, counted from 0, with no {steps[0]}.", path, ORIGIN))
        return int(steps[0]), steps[1:]
    # A name may hold dots, as in models.gpt-4.1.concurrency.
    length = next((length for length in range(len(steps), 1, -1) if ".".join(steps[:length]) in holder), 1)
    return ".".join(steps[:length]), steps[length:]


def _value(text: str) -> Any:
    """Only what is plainly YAML is parsed, so that a prompt with a colon or a "#" needs no second pair of quotes."""
    if text == "null" or (text[0] in "[{\"'" and not text.startswith("{{")):
        return parse(text, ORIGIN).data
    return Unquoted(text)
