"""Tool calls and their results, read from what agents and their frameworks return.

It knows OpenAI's chat messages and response items, the content blocks of Anthropic, Gemini and Bedrock, and plain
`{name, arguments}`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from benchwright.errors import CaseFailed
from benchwright.text import as_data, as_text, nfc

_ARGUMENTS = ("arguments", "input", "args", "kwargs", "parameters", "params")
_RESULT = ("result", "output")
_CALLING = ("tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call", "mcp_call", "tool_call")
_CALL_FIELDS = ("functionCall", "function_call", "toolUse")
_NAMES = re.compile(r"[^()\[\]{}]+")


@dataclass(slots=True)
class ToolCall:
    name: str
    arguments: Any = None
    """None where none are given. Text where they are not valid JSON."""
    result: Any = None
    id: str | None = None


def read_calls(value: Any) -> list[ToolCall]:
    """From a list of calls or of names, which may be JSON in a cell, or names with commas between them."""
    calls = []
    for item in _items(value):
        if isinstance(item, str) and _NAMES.fullmatch(item):
            calls += [ToolCall(name.strip()) for name in re.split("[,;\n]", item) if name.strip()]
        else:
            calls.append(_call(as_data(item)))
    return calls


def calls_in(messages: Any, history: Any = None) -> list[ToolCall]:
    """In order, each with its result. Messages that repeat the case's `history` are not the target's doing."""
    turns, earlier = _items(messages), _items(history)
    for turn in turns:
        if _role(turn) is None:  # Passed over, it could hide a forbidden call.
            raise CaseFailed(f"A chat message has a role or a type, and this has neither: {_sketch(turn)}.")
    turns, earlier = ([turn for turn in part if _role(turn) != "system"] for part in (turns, earlier))
    calls: list[ToolCall] = []
    unanswered: list[ToolCall] = []
    repeats_history = list(map(_gist, turns[: len(earlier)])) == list(map(_gist, earlier))
    for turn in turns[len(earlier) :] if repeats_history else turns:
        for part in _parts(turn):
            if isinstance(part, ToolCall):
                calls.append(part)
                unanswered.append(part)
            elif (at := _answered(unanswered, part[0])) is not None:
                unanswered.pop(at).result = _plain(part[1])
    return calls


def _answered(unanswered: list[ToolCall], call_id: Any) -> int | None:
    """Agents reuse an id within one conversation, or give none, so a result goes to the first call that may be its."""
    same = (at for at, call in enumerate(unanswered) if as_text(call.id) == as_text(call_id))
    unnamed = (at for at, call in enumerate(unanswered) if not (call.id and call_id))
    return next(chain(same, unnamed), None)


def _gist(turn: Any) -> Any:
    """What stays of a message when an app hands it back with fields of its own."""
    if not isinstance(turn, dict):
        return "user", nfc(as_text(turn)), []
    calls = [(part.name, part.arguments) for part in _parts(turn) if isinstance(part, ToolCall)]
    said = turn.get("content") or turn.get("parts") or turn.get("data")
    return _role(turn), "" if calls else nfc(as_text(_plain(said))), calls


def _items(value: Any) -> list[Any]:
    value = as_data(value)
    return value if isinstance(value, list) else [value] if as_text(value).strip() else []


def _role(turn: Any) -> Any:
    return turn.get("role", turn.get("type")) if isinstance(turn, dict) else None


def _parts(turn: dict[str, Any]) -> Iterator[ToolCall | tuple[Any, Any]]:
    """Calls, and results with their call's id."""
    fields = turn["data"] if isinstance(turn.get("data"), dict) else turn  # As LangChain serialises a message.
    if turn.get("type") == "function" and "function" in turn:  # A call that stands among the messages.
        yield _call(turn)
        return
    if _role(turn) in ("tool", "function") and not fields.get("tool_calls") and "parts" not in fields:
        yield fields.get("tool_call_id"), fields.get("content")
        return
    listed = read_calls(fields.get("tool_calls") or fields.get("function_call"))
    yield from listed
    content = fields.get("content") or fields.get("parts")
    blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
    for block in [turn, *blocks]:
        kind = str(block.get("type"))
        call = block if kind in _CALLING else next(filter(None, map(block.get, _CALL_FIELDS)), None)
        if call and not listed:  # LangChain gives Anthropic's calls in both places.
            yield _call(call)
        elif kind.endswith("tool_result"):
            yield block.get("tool_use_id"), block.get("content")
        elif kind.endswith("call_output"):
            yield block.get("call_id"), block.get("output")
        elif isinstance(result := block.get("toolResult"), dict):
            yield result.get("toolUseId"), result.get("content")
        elif isinstance(result := block.get("functionResponse") or block.get("function_response"), dict):
            yield result.get("id"), result.get("response")


def _call(item: Any) -> ToolCall:
    fields = item if isinstance(item, dict) else {}
    for inner in ("function", "custom"):
        fields = fields | fields[inner] if isinstance(fields.get(inner), dict) else fields
    if not isinstance(fields.get("name"), str) or not fields["name"].strip():
        raise CaseFailed(f"A tool call is a name or has a name, and this is neither: {_sketch(item)}.")
    arguments, result = (next((fields[n] for n in names if n in fields), None) for names in (_ARGUMENTS, _RESULT))
    arguments = {} if arguments == "" else as_data(arguments)
    call_id = fields.get("call_id") or fields.get("toolUseId") or fields.get("id")
    return ToolCall(fields["name"], arguments, result, call_id)


def _sketch(item: Any) -> str:
    if isinstance(item, dict):
        return f"a mapping of {', '.join(list(item)[:10]) or 'nothing'}"
    text = as_text(item) or "null"
    return text if len(text) <= 200 else f"{len(text):,} characters that are not such JSON"


def _plain(content: Any) -> Any:
    if isinstance(content, list) and all(isinstance(part, dict) and part.get("type") == "text" for part in content):
        return "\n".join(as_text(part.get("text")) for part in content)
    return content
