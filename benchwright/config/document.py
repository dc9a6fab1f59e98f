"""A YAML file as plain data that remembers its lines."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import yaml

from benchwright.config.options import Unquoted
from benchwright.errors import OptionPath, Problem, UserError
from benchwright.text import nfc

MAX_VALUES = 100_000
"""Aliases can make a small file stand for an endless one."""
MAX_DEPTH = 50

# Text pasted from a web page or a chat has spaces that YAML takes for letters.
_ODD_SPACE = re.compile(r"[ -]*(?:[\w.-]+:)?([\xa0\u2000-\u200a\u202f\u3000])")


@dataclass
class Document:
    file: str
    data: Any = None
    lines: dict[OptionPath, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def line_of(self, option: OptionPath) -> int | None:
        """The option's line or, if it is not written, the line of what should hold it."""
        while option and option not in self.lines:
            option = option[:-1]
        return self.lines.get(option)


def parse(text: str, file: str) -> Document:
    """Scalars stay text, and only null is resolved: see `Unquoted`."""
    document = Document(file)
    try:
        root = yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise UserError(_syntax_problem(error, text, file)) from None
    except RecursionError:
        raise UserError(Problem(f"nests deeper than {MAX_DEPTH} levels.", file=file)) from None
    document.data = root and _convert(root, (), document, [0])
    return document


def _convert(node: yaml.Node, path: OptionPath, document: Document, seen: list[int]) -> Any:
    seen[0] += 1
    if seen[0] > MAX_VALUES or len(path) > MAX_DEPTH:
        limits = f"holds more than {MAX_VALUES:,} values or {MAX_DEPTH} levels. Does an alias contain itself?"
        raise UserError(Problem(limits, file=document.file))
    if isinstance(node, yaml.ScalarNode):
        _refuse_odd_indentation(node, document.file)
        if node.tag.endswith(":null"):
            return None
        return node.value if node.style else Unquoted(node.value)
    if isinstance(node, yaml.SequenceNode):
        document.lines.update({(*path, index): item.start_mark.line + 1 for index, item in enumerate(node.value)})
        return [_convert(item, (*path, index), document, seen) for index, item in enumerate(node.value)]

    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            advice = 'a value that starts with "{{" needs quotes, as in "{{ query }}".'
            raise UserError(Problem(advice, path, document.file, line))
        if key.tag.endswith(":merge"):
            for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                if not isinstance(source, yaml.MappingNode) or source is node:
                    raise UserError(Problem('"<<" takes the alias of another mapping.', path, document.file, line))
                merged = _convert(source, path, document, seen) | merged
            continue
        _refuse_odd_indentation(key, document.file)
        name = nfc(key.value)
        if name in own:
            first = document.lines[(*path, name)]
            document.problems.append(
                Problem(f"written twice, first on line {first}.", (*path, name), document.file, line)
            )
        document.lines[(*path, name)] = line
        own[name] = _convert(value, (*path, name), document, seen)
    return merged | own


def _refuse_odd_indentation(node: yaml.ScalarNode, file: str) -> None:
    """It can be valid YAML, in which the spaces begin a name."""
    if not node.style and _ODD_SPACE.match(node.value):
        mark = node.start_mark
        if problem := _odd_space((mark.buffer or "").splitlines()[mark.line], file, mark.line):
            raise UserError(problem)


def _odd_space(line: str, file: str, index: int) -> Problem | None:
    if not (found := _ODD_SPACE.match(line)):
        return None
    space = f"{unicodedata.name(found[1]).lower()} (U+{ord(found[1]):04X})"
    message = f"column {found.end()} holds the {space}, which YAML does not take for a space. Retype it, on every line."
    return Problem(message, file=file, line=index + 1)


def _syntax_problem(error: yaml.YAMLError, text: str, file: str) -> Problem:
    """PyYAML's own message quotes the line, which may hold a key."""
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return Problem(f"not valid YAML: {str(error).splitlines()[0]}.", file=file)
    number = error.problem_mark.line
    lines = text.splitlines()
    # The parser may stumble only on the next line. Further up, such a space may be part of a text.
    written = [index for index, line in enumerate(lines[: number + 1]) if line.strip(" ")]
    for index in written[-2:]:
        if problem := _odd_space(lines[index], file, index):
            return problem
    line = "".join(lines[number : number + 1])
    advice = ""
    if "\t" in line:
        advice = " Use spaces, not tabs."
    elif "${" in line and "flow" in (error.context or ""):
        advice = ' Inside braces or brackets a variable needs quotes, as in "${NAME}".'
    elif "{{" in line:
        advice = ' A value with "{{" in it may need quotes.'
    elif re.search(r'"[^"]*\\', line):
        advice = " Put a value with backslashes in single quotes."
    elif error.context and error.context_mark:
        advice = f" That was {error.context}, from line {error.context_mark.line + 1}."
    return Problem(f"not valid YAML: {error.problem}.{advice}", file=file, line=number + 1)
