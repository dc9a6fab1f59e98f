"""A node's texts as span attributes: prompts, replies, and tools' arguments and results."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from benchwright.conversation import calls_in
from benchwright.errors import CaseFailed
from benchwright.evaluation.trace_node import Node
from benchwright.text import as_text


def content_of(node: Node, spell: Callable[[Any], str]) -> dict[str, str]:
    given, said = node.get("input"), node.get("output")
    if node["kind"] == "model":
        reply = {"role": "assistant", "content": said, "tool_calls": node.get("tool_calls")}
        finish = {"finish_reason": node.get("finish_reason", "stop")}
        content: dict[str, Any] = {
            "gen_ai.input.messages": list(map(_message, node["input"])),
            "gen_ai.output.messages": None if said is None else [_message(reply) | finish],
        }
    elif node["kind"] == "tool":
        content = {"gen_ai.tool.call.arguments": given, "gen_ai.tool.call.result": said}
    else:
        content = {"benchwright.input": given, "benchwright.output": said, "benchwright.printed": node.get("printed")}
    return {name: spell(value) for name, value in content.items() if value is not None}


def _message(message: dict[str, Any]) -> dict[str, Any]:
    """From OpenAI's form into that of the conventions."""
    role, content = message.get("role"), message.get("content")
    if role == "tool":
        response = {"type": "tool_call_response", "id": message.get("tool_call_id"), "response": content}
        return {"role": role, "parts": [response]}
    parts: list[dict[str, Any]] = [{"type": "text", "content": as_text(content)}] if content else []
    with suppress(CaseFailed):
        calls = calls_in([message])
        parts += [
            {"type": "tool_call", "id": call.id, "name": call.name, "arguments": call.arguments} for call in calls
        ]
    return {"role": role, "parts": parts}
