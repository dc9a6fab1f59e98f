"""What a target says it did, read from its outputs `messages`, `tool_calls`, `steps` and `usage`.

They are the user's data, in any shape. What cannot be read here is still shown as an output.
"""

from contextlib import suppress
from typing import Any

from benchwright.conversation import ToolCall, calls_in, read_calls
from benchwright.errors import CaseFailed
from benchwright.evaluation.trace_node import Node, known
from benchwright.text import as_data, as_text

MAX_DEPTH = 20
_LATEST = 2**32
"""No figure is larger, and a time in milliseconds is."""
_SPEAKERS = dict.fromkeys(("assistant", "ai", "model"), "assistant") | dict.fromkeys(("user", "human"), "user")
_PROMPT_TOKENS, _COMPLETION_TOKENS = ("input_tokens", "prompt_tokens"), ("output_tokens", "completion_tokens")


def reported_steps(outputs: dict[str, Any], history: Any) -> list[Node]:
    steps: list[Node] = []
    with suppress(CaseFailed):
        steps += _conversation(outputs.get("messages"), history)
    if not any(step["kind"] == "tool" for step in steps):
        with suppress(CaseFailed):
            steps += map(_tool, read_calls(outputs.get("tool_calls")))
    return steps + _steps(outputs.get("steps"), MAX_DEPTH)


def reported_usage(usage: Any) -> dict[str, Any]:
    """As a node's fields."""
    if not isinstance(usage := as_data(usage), dict):
        return {}
    prompt, completion = _figure(usage, *_PROMPT_TOKENS), _figure(usage, *_COMPLETION_TOKENS)
    tokens = _figure(usage, "total_tokens", "tokens") or (prompt or 0) + (completion or 0)
    found = {
        "tokens": int(tokens) or None,
        "prompt_tokens": prompt and int(prompt),
        "usd": _figure(usage, "usd", "cost"),
    }
    return {name: figure for name, figure in found.items() if figure is not None}


def _conversation(messages: Any, history: Any) -> list[Node]:
    """From the last turn back, since the calls that repeat the history are not among `calls`."""
    calls, steps = calls_in(messages, history), []
    turns, earlier = (part if isinstance(part, list) else [] for part in (as_data(messages), history))
    # The history may follow a system message.
    repeated = next((range(at + len(earlier)) for at in (0, 1) if turns[at : at + len(earlier)] == earlier), ())
    for at, turn in reversed(list(enumerate(turns))):
        steps += [_tool(calls.pop()) for _ in calls_in([turn]) if calls]
        role = _SPEAKERS.get(str(turn.get("role") or turn.get("type")))
        if role and at not in repeated and (text := _said(turn.get("content") or turn.get("parts"))):
            steps.append(known("message", role, output=text))
    return steps[::-1]


def _said(content: Any) -> str:
    if not isinstance(content, list):
        return as_text(content)
    texts = (block.get("text") or block.get("thinking") if isinstance(block, dict) else block for block in content)
    return "\n".join(as_text(text) for text in texts if text)


def _tool(call: ToolCall) -> Node:
    return known("tool", call.name, input=call.arguments, output=call.result, call_id=as_text(call.id) or None)


def _steps(steps: Any, depth: int) -> list[Node]:
    if not depth or not isinstance(steps := as_data(steps), list):
        return []
    return [
        known(
            "step",
            as_text(step["name"]),
            started=_figure(step, "started"),
            seconds=_figure(step, "seconds"),
            input=step.get("input"),
            output=step.get("output"),
            error=as_text(step["error"]) if step.get("error") else None,
            **reported_usage(step.get("usage")),
            children=_steps(step.get("steps"), depth - 1),
        )
        if isinstance(step, dict) and step.get("name")
        else known("step", f"step {number}", output=step)
        for number, step in enumerate(steps, 1)
    ]


def _figure(fields: dict[str, Any], *names: str) -> float | None:
    figures = (fields.get(name) for name in names)
    return next((figure for figure in figures if isinstance(figure, int | float) and 0 <= figure < _LATEST), None)
