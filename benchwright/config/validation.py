"""Validating a document, in the user's words."""

from pathlib import Path
from typing import Any, cast

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from benchwright.config.options import Reading
from benchwright.config.pipeline import Config
from benchwright.errors import OptionPath, Problem, suggest
from benchwright.text import clip

_EXPECTED = {
    "bool": "true or false",
    "dict": "a mapping, as in {name: value}",
    "float": "a number",
    "int": "a whole number",
    "list": "a list, as in [one, two]",
    "model": "a mapping, as in {option: value}",
    "path": "a path",
    "string": "text",
}


def validate(data: dict[str, Any], folder: Path, unusable: list[OptionPath]) -> tuple[Config | None, list[Problem]]:
    """Every problem, and as much of the config as is valid, so that its files can be checked in the same go.

    `unusable` options have been reported already. `data` loses whatever is not valid.
    """
    evaluate = data.get("evaluate")
    sections = {"models": data.get("models"), "criteria": isinstance(evaluate, dict) and evaluate.get("criteria")}
    reading = Reading(folder, {name: list(entries) for name, entries in sections.items() if isinstance(entries, dict)})
    if isinstance(compare := data.get("compare"), dict) and compare.get("pairwise"):
        reading.names.setdefault("criteria", []).append("pairwise")  # It is gated like one.
    problems: list[Problem] | None = None
    while True:
        try:
            config, wrong = Config.model_validate(data, context=reading), []
        except ValidationError as error:
            config, wrong = None, [_describe(details, data, reading) for details in error.errors()]
        if problems is None:
            problems = [problem for problem in wrong if problem.option not in unusable]
        doomed, unusable = [*unusable, *(problem.option for problem in wrong)], []
        if not doomed:
            return config, problems
        if not _remove(data, doomed):
            return None, problems


def _follow(data: Any, path: OptionPath) -> tuple[OptionPath, Any]:
    """As much of the path as is written, and what stands there."""
    for depth, step in enumerate(path):
        if not ((isinstance(data, dict) and step in data) or (isinstance(data, list) and step in range(len(data)))):
            return path[:depth], data
        data = cast(Any, data)[step]
    return path, data


def _remove(data: dict[str, Any], options: list[OptionPath]) -> bool:
    """A list goes whole, since the rest of it would be reported under wrong positions."""
    written = {_follow(data, option)[0] for option in options}
    for option in written:
        names = option[: next((depth for depth, step in enumerate(option) if isinstance(step, int)), len(option))]
        if not names:
            return False
        found, holder = _follow(data, names[:-1])
        if found == names[:-1]:
            holder.pop(names[-1], None)
    return True


def _describe(error: ErrorDetails, data: dict[str, Any], reading: Reading) -> Problem:
    kind, location, given = error["type"], error["loc"], error["input"]
    if kind == "extra_forbidden":
        accepted = reading.accepted.get(id(_follow(data, location[:-1])[1]), [])
        return Problem(f"unknown option. {suggest(str(location[-1]), accepted, 'options')}", location)
    if kind == "missing":
        return Problem("is required.", location)

    option = _follow(data, location)[0]
    if kind == "value_error":
        return Problem(str(error["ctx"]["error"]), option)
    if kind in ("too_short", "string_too_short"):
        return Problem("must not be empty.", option)
    expected = _EXPECTED.get(kind.partition("_")[0]) or error["msg"].removeprefix("Input should be ")
    shown = {dict: "a mapping", list: "a list", type(None): "empty"}.get(type(given)) or f'"{clip(str(given), 60)}"'
    return Problem(f"must be {expected}, not {shown}.", option)
