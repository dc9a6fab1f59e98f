"""Adding an entry to one of a config's lists, or removing one. The rest of the text stays as it is, to the byte."""

from copy import deepcopy
from functools import reduce
from textwrap import indent
from typing import Any

import yaml

from benchwright.config.document import parse
from benchwright.errors import OptionPath, Problem, UserError

_SECTIONS = ("name", "models", "budget", "ingest", "map", "generate", "validate")


class _Writer(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(writer: yaml.SafeDumper, text: str) -> yaml.ScalarNode:
    style = None if "\n" not in text else '"' if writer.default_flow_style else "|"
    return writer.represent_scalar("tag:yaml.org,2002:str", text, style)


_Writer.add_representer(str, _text)


def with_entry(text: str, option: tuple[str, ...], entry: dict[str, Any]) -> str:
    """At the end of the list at `option`, which need not be there yet."""
    wanted = holder = deepcopy(parse(text, "").data)
    for name in option[:-1]:
        holder[name] = holder = holder.get(name) or {}
    holder[option[-1]] = [*(holder.get(option[-1]) or []), parse(_flow(entry), "").data]
    return _checked(_inserted(text if text.endswith("\n") else text + "\n", option, entry), wanted, option)


def without_entry(text: str, option: OptionPath) -> str:
    """`option` ends with the entry's place in its list."""
    *names, at = option
    wanted = deepcopy(parse(text, "").data)
    del reduce(lambda holder, name: holder[name], names, wanted)[at]
    key = node = _nodes(text)
    for name in names:
        key, node = _pair(node, str(name)) or (key, node)
    items, start = node.value, node.value[at].start_mark.index
    if node.flow_style:
        end = items[int(at) + 1].start_mark.index if at != len(items) - 1 else node.end_mark.index - 1
        return _checked(text[:start] + text[end:], wanted, option)
    rest = text[: text.rfind("\n", 0, text.rfind("-", 0, start)) + 1] + text[_line_end(text, items[at]) :]
    if len(items) == 1:
        colon = text.index(":", key.end_mark.index) + 1
        rest = f"{rest[:colon]} []{rest[colon:]}"
    return _checked(rest, wanted, option)


def _inserted(text: str, option: tuple[str, ...], entry: dict[str, Any]) -> str:
    def below(depth: int) -> Any:
        return {option[depth]: below(depth + 1)} if depth < len(option) else [entry]

    node = _nodes(text)
    for depth, name in enumerate(option):
        if not (pair := _pair(node, name)):
            before = _SECTIONS[: _SECTIONS.index(name)] if not depth else None
            values = [value for key, value in node.value if before is None or key.value in before]
            return _added(text, node, values, below(depth), gap="" if depth else "\n")
        key, node = pair
        if not node.value or node.tag.endswith(":null"):
            colon = text.index(":", key.end_mark.index) + 1
            rest, within = text[max(colon, node.end_mark.index) :], text[: key.start_mark.index].rpartition("\n")[2]
            if within.strip() or rest.lstrip(" ")[0] not in "#\n":
                return f"{text[:colon]} {_flow(below(depth + 1))}{rest}"
            comment, _, rest = rest.partition("\n")
            return f"{text[:colon]}{comment}\n{_block(below(depth + 1), key.start_mark.column + 2)}{rest}"
    return _added(text, node, node.value, [entry])


def _added(text: str, node: Any, values: list[yaml.Node], more: Any, gap: str = "") -> str:
    """After the last of `values`."""
    if node.flow_style:
        end = values[-1].end_mark.index
        return f"{text[:end]}, {_flow(more)[1:-1]}{text[end:]}"
    end = _line_end(text, values[-1])
    return text[:end] + gap + _block(more, node.start_mark.column) + text[end:]


def _nodes(text: str) -> Any:
    return yaml.compose(text, Loader=yaml.SafeLoader)


def _pair(mapping: yaml.Node, name: str) -> tuple[Any, Any] | None:
    return next(((key, value) for key, value in mapping.value if key.value == name), None)


def _line_end(text: str, node: Any) -> int:
    """A block's own end mark lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return text.find("\n", len(text[: node.end_mark.index].rstrip())) + 1 or len(text)


def _dump(value: Any, flow: bool | None) -> str:
    return yaml.dump(value, Dumper=_Writer, default_flow_style=flow, allow_unicode=True, sort_keys=False, width=10**6)


def _flow(value: Any) -> str:
    return _dump(value, True).strip()


def _block(value: Any, column: int) -> str:
    return indent(_dump(value, False), " " * column)


def _checked(text: str, wanted: Any, option: OptionPath) -> str:
    try:
        if parse(text, "").data == wanted:
            return text
    except UserError:
        pass
    raise UserError(Problem("is written in a way that cannot be changed from here, such as with an alias.", option))
