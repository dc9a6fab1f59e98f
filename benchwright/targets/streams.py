"""A streamed reply: whether it ended well, and the outputs that its events add up to."""

import json
from typing import Any

from benchwright.models.failures import Blame, RequestFailed
from benchwright.targets.base import Outputs
from benchwright.targets.outputs import pick_outputs
from benchwright.targets.sse import UNNAMED, Event
from benchwright.text import as_data, as_text, count

DONE = "[DONE]"
_KEEPING_ALIVE = ("ping", "heartbeat", "keepalive", "keep-alive")
_FAILING = ("error", "response.failed")
_CLOSING = {"message_start": ("message_stop",), "response.created": ("response.completed", "response.incomplete")}
"""How Anthropic's and OpenAI's typed streams begin, and how they must then end."""
_DELTA = "choices[0].delta.content || choices[0].delta.refusal || choices[0].text || ''"


class Stream:
    def __init__(self, until: str | None) -> None:
        self._until = until
        self._events: list[tuple[Event, Any]] = []
        self._ended = False

    def ends_with(self, event: Event) -> bool:
        """Takes the next event. Raises RequestFailed if it reports an error or was cut off."""
        data = as_data(event.data)
        fields = data if isinstance(data, dict) else {}
        kinds = [kind for kind in (event.name, fields.get("type"), fields.get("event")) if kind not in (None, UNNAMED)]
        # An event with a type of its own, such as a tool's result, may tell of an error that the agent gets over.
        if any(kind in _FAILING for kind in kinds) or (fields.get("error") and not kinds):
            raise RequestFailed(f"The stream reported an error: {event.data}", Blame.CASE, passing=True)
        is_marker = event.data.strip() == (self._until or DONE)
        self._ended = is_marker or self._until in kinds
        if not (event.whole or is_marker or (self._ended and (fields or not event.data))):
            raise self._cut_off("in the middle of an event")
        is_text = not self._ended and event.data.strip() != DONE
        if event.data and (fields or is_text) and event.name not in _KEEPING_ALIVE:
            self._events.append((event, data))
        return self._ended

    def outputs(self, paths: dict[str, str] | None) -> Outputs:
        objects = [data for _, data in self._events if isinstance(data, dict)]
        if not self._ended and (awaited := self._awaited(objects)):
            raise self._cut_off(f"without {awaited}")
        for event, data in self._events if objects else ():
            if isinstance(data, str) and data.startswith("{"):
                raise RequestFailed(f"An event is not whole JSON: {event.data}", Blame.UNCLEAR, passing=True)
        shown = " ".join(event.data for event, _ in self._events[:5])
        if paths or any("choices" in data for data in objects):
            parts = [
                {"event": e.name} | (data if isinstance(data, dict) else {"data": data}) for e, data in self._events
            ]
            return pick_outputs(paths or {"response": _DELTA}, parts, _joined, shown)
        if objects or len({event.name for event, _ in self._events}) > 1:
            raise RequestFailed(f"Set `outputs` to say where in these events the answer is: {shown}", Blame.UNCLEAR)
        return {"response": "".join(_unquoted([event.data for event, _ in self._events]))}

    def _awaited(self, objects: list[dict[str, Any]]) -> str | None:
        """What the stream should have ended with, where that can be known."""
        if self._until or not self._events:
            return f'"{self._until}"' if self._until else "an answer"
        types = [data.get("type") for data in objects]
        for opening, closing in _CLOSING.items():
            if types.count(opening) > sum(map(types.count, closing)):
                return closing[0]
        listed = (data["choices"] for data in objects if isinstance(data.get("choices"), list))
        choices = [choice for some in listed for choice in some if isinstance(choice, dict)]
        if choices and not any(choice.get("finish_reason") for choice in choices):
            return f"a finish_reason or {DONE}"
        return None

    def _cut_off(self, how: str) -> RequestFailed:
        message = f"The stream was cut off: it ended {how}, after {count(len(self._events), 'event')}."
        return RequestFailed(message, Blame.UNCLEAR, passing=True)


def _unquoted(texts: list[str]) -> list[str]:
    """Apps send each piece as a JSON string, to keep its line breaks."""
    try:
        return [json.loads(text) for text in texts] if all(text.startswith('"') for text in texts) else texts
    except ValueError:
        return texts


def _joined(found: list[Any]) -> Any:
    if all(isinstance(piece, str) for piece in found):
        # Two events may each hold half of an escaped emoji.
        return "".join(found).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if not all(isinstance(piece, list) for piece in found):
        return "".join(map(as_text, found)) if any(isinstance(piece, str) for piece in found) else found[-1]
    items = [item for piece in found for item in piece]
    in_pieces = all(isinstance(item, dict) and "index" in item for item in items)
    return _tool_calls(items) if in_pieces and any("function" in item for item in items) else items


def _tool_calls(pieces: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """OpenAI streams a call's name once, and then its arguments a few characters at a time."""
    calls: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for piece in pieces:
        index, function = str(piece["index"]), piece.get("function") or {}
        # Some servers give every call the index 0, and only their ids tell them apart.
        if index not in latest or (function.get("name") and piece.get("id") not in (None, "", latest[index]["id"])):
            calls.append({"id": piece.get("id"), "name": "", "arguments": ""})
            latest[index] = calls[-1]
        latest[index]["name"] = function.get("name") or latest[index]["name"]
        latest[index]["arguments"] += as_text(function.get("arguments"))
    return [{"name": call["name"], "arguments": as_data(call["arguments"] or "{}")} for call in calls]
