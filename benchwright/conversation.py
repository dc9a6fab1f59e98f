"""Tool calls and their results, read from what agents and their frameworks return.

It knows OpenAI's chat messages and response items, Anthropic's content blocks, and plain `{name, arguments}`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchwright.errors import CaseFailed
from benchwright.text import as_data, as_text, clip

_ARGUMENTS = ("arguments", "input", "args", "kwargs", "parameters")
_RESULT = ("result", "output")
_CALLING = ("tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call", "mcp_call", "tool_call")


@dataclass(slots=True)
class ToolCall:
    name: str
    arguments: Any = None
    """None where none are given. Text where they are not valid JSON."""
    result: Any = None
    id: str | None = None


def read_calls(value: Any) -> list[ToolCall]:
    """From a list of calls or of names, which may be JSON in a cell."""
    return [_call(item) for item in _items(value)]


def calls_in(messages: Any, history: Any = None) -> list[ToolCall]:
    """In order, each with its result. Messages that repeat the case's `history` are not the target's doing."""
    turns, earlier = _items(messages), _items(history)
    if not all(isinstance(turn, dict) for turn in turns):
        raise CaseFailed(f"The messages are not a list of chat messages: {clip(as_text(messages), 200)}")
    turns, earlier = ([turn for turn in part if _role(turn) != "system"] for part in (turns, earlier))
    calls: list[ToolCall] = []
    unanswered: list[ToolCall] = []
    for turn in turns[len(earlier) :] if turns[: len(earlier)] == earlier else turns:
        for part in _parts(turn):
            if isinstance(part, ToolCall):
                calls.append(part)
                unanswered.append(part)
            # Agents reuse an id within one conversation, so a result goes to the first call that still lacks one.
            elif (at := next((at for at, call in enumerate(unanswered) if call.id == part[0]), None)) is not None:
                unanswered.pop(at).result = _plain(part[1])
    return calls


def _items(value: Any) -> list[Any]:
    value = as_data(value)
    return value if isinstance(value, list) else [] if value is None or value == "" else [value]


def _role(turn: Any) -> Any:
    return turn.get("role", turn.get("type")) if isinstance(turn, dict) else None


def _parts(turn: dict[str, Any]) -> Iterator[ToolCall | tuple[Any, Any]]:
    """Calls, and results with their call's id."""
    if _role(turn) in ("tool", "function") and not isinstance(turn.get("tool_calls"), list):
        yield turn.get("tool_call_id"), turn.get("content")
        return
    listed = read_calls(turn.get("tool_calls") or turn.get("function_call"))
    yield from listed
    content = turn.get("content")
    for block in [turn, *(content if isinstance(content, list) else ())]:
        kind = str(block.get("type")) if isinstance(block, dict) else ""
        if kind in _CALLING and not listed:  # LangChain gives Anthropic's calls in both places.
            yield _call(block)
        elif kind.endswith("tool_result"):
            yield block.get("tool_use_id"), block.get("content")
        elif kind.endswith("call_output"):
            yield block.get("call_id"), block.get("output")


def _call(item: Any) -> ToolCall:
    if isinstance(item, str) and item.strip() and not item.lstrip().startswith(("[", "{")):
        return ToolCall(item.strip())
    fields = item | item["function"] if isinstance(item, dict) and isinstance(item.get("function"), dict) else item
    if not isinstance(fields, dict) or not isinstance(fields.get("name"), str):
        raise CaseFailed(f"A tool call is a name or has a name, and this is neither: {clip(as_text(item), 200)}")
    arguments, result = (next((fields[n] for n in names if n in fields), None) for names in (_ARGUMENTS, _RESULT))
    arguments = {} if arguments == "" else as_data(arguments)
    return ToolCall(fields["name"], arguments, result, fields.get("call_id", fields.get("id")))


def _plain(content: Any) -> Any:
    if isinstance(content, list) and all(isinstance(part, dict) and part.get("type") == "text" for part in content):
        return "\n".join(as_text(part.get("text")) for part in content)
    return content
