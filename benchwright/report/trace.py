"""A trace's tree in a terminal."""

import shutil
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from benchwright.evaluation.trace_node import Node
from benchwright.report.screen import Screen
from benchwright.report.wording import standing, words
from benchwright.text import as_text, count, harmless

_LABELS = {"tool": ("arguments", "result"), "step": ("input", "output"), "message": ("", "")}


def print_tree(screen: Screen, tree: Node) -> None:
    console = Console(width=shutil.get_terminal_size((120, 24)).columns)

    def draw(node: Node, branch: str, guide: str) -> None:
        screen.line(branch + " ".join(_heading(node).split()), "red" if "error" in node else "")
        lines = [(harmless(" ".join(label.split())), harmless(text)) for label, text in body_of(node)]
        width = max((cell_len(label) + 2 for label, _ in lines if label), default=0)
        margin = guide + ("│  " if node["children"] else "   ")
        for label, text in lines:
            wrapped = Text(text).wrap(console, max(20, console.width - len(margin) - width), overflow="fold")
            for number, line in enumerate(wrapped):
                shown = "" if number else label
                screen.line(f"{margin}{shown}{' ' * (width - cell_len(shown))}{line.plain}".rstrip())
        for child in node["children"]:
            is_last = child is node["children"][-1]
            draw(child, guide + ("└─ " if is_last else "├─ "), guide + ("   " if is_last else "│  "))

    draw(tree, "  ", "  ")


def _heading(node: Node) -> str:
    name = f"{node['kind']} {node['name']}" if node["kind"] in ("case", "tool") else node["name"]
    verdict = f": {standing(node['status'], node.get('score'))}" if "status" in node else ""
    return name + verdict + (f" ({', '.join(facts)})" if (facts := facts_of(node)) else "")


def facts_of(node: Node) -> list[str]:
    facts = ["from the cache"] if node.get("cached") else [f"{node['seconds']:g} s"] if "seconds" in node else []
    if "first_event" in node:
        facts.append(f"{count(node.get('events', 0), 'event')}, the first after {node['first_event']:g} s")
    if tokens := node.get("tokens"):
        facts.append(count(tokens, "token"))
    if usd := node.get("usd"):
        facts.append(f"${usd:.6f}")
    if throttled := node.get("throttled"):
        facts.append(f"throttled {count(throttled, 'time')}")
    if "made_in" in node:
        facts.append(f"made in trace {node['made_in']}")
    return facts


def body_of(node: Node) -> Iterator[tuple[str, str]]:
    """A target's inputs and outputs, and a criterion's reason, stand above the tree."""
    given: Any = node.get("input")
    parts: list[tuple[str, Any]]
    if node["kind"] == "target":
        parts = [] if node["children"] else [("error", node.get("error"))]
    elif node["kind"] in _LABELS:
        parts = [*zip(_LABELS[node["kind"]], (given, node.get("output")), strict=True), ("error", node.get("error"))]
    else:
        parts = list(_messages(given) if isinstance(given, list) else (given or {}).items())
        parts += [("tools", ", ".join(node.get("tools", ())) or None), ("reply", node.get("output"))]
        parts += [(words(name), node.get(name)) for name in ("tool_calls", "finish_reason", "printed", "error")]
    return ((label, as_text(value).rstrip("\n")) for label, value in parts if value is not None)


def _messages(messages: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    return ((str(message.get("role")), message.get(part)) for message in messages for part in ("content", "tool_calls"))
