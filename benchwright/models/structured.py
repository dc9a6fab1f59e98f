"""Asking for a reply of a given shape, and reading it."""

import json
import re
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from benchwright.models.transport import Messages
from benchwright.text import as_text, digest, nfc, to_json

Shape = TypeVar("Shape", bound=BaseModel)

_REFUSAL = re.compile(r"response.?format|json.?schema|structured output|guided|grammar", re.IGNORECASE)
_CODE_FENCE = re.compile(r"^[ \t]*```\w*\s*(\{.*?\})\s*```", re.DOTALL | re.MULTILINE)


class Unreadable(ValueError):
    pass


@cache
def response_format(shape: type[BaseModel]) -> dict[str, Any]:
    schema = shape.model_json_schema() | {"additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": shape.__name__, "schema": schema, "strict": True}}


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text.strip()


def fence(material: dict[str, Any]) -> str:
    """Each text in tags that it cannot close: their mark is a hash of all the texts, so no text can contain it."""
    texts = {name: nfc(as_text(value)) for name, value in material.items() if value is not None}
    mark = digest(texts, 12)
    return "\n\n".join(f"<{name}-{mark}>\n{text}\n</{name}-{mark}>" for name, text in texts.items())


def refuses_schemas(message: str) -> bool:
    return message.startswith(("HTTP 400", "HTTP 422", "HTTP 500", "HTTP 501")) and bool(_REFUSAL.search(message))


def with_note(messages: Messages, note: str) -> Messages:
    """Adds to the last message, since some chat templates refuse two user messages in a row."""
    return [*messages[:-1], messages[-1] | {"content": f"{messages[-1]['content']}\n\n{note}"}]


def with_schema(messages: Messages, shape: type[BaseModel]) -> Messages:
    schema = to_json(response_format(shape)["json_schema"]["schema"])
    return with_note(messages, f"Reply with one JSON object that fits this JSON Schema, and nothing else:\n{schema}")


def read(text: str, shape: type[Shape]) -> Shape:
    """Reads JSON that stands alone, in one code fence, or after the model's thinking.

    It never hunts for braces in prose: what a judge quotes from an output must not be taken for its verdict.
    """
    answer = text.strip()
    if not answer.startswith(("{", "```")):
        if answer.startswith("<think>") and "</think>" not in answer:
            raise Unreadable("it ends while the model is still thinking")
        answer = answer.split("</think>", 1)[-1].strip()
    if not answer.startswith("{") and len(fenced := _CODE_FENCE.findall(answer)) == 1:
        answer = fenced[0]
    try:
        return shape.model_validate(json.loads(answer, strict=False))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'the reply'}: {fault['msg']}" for fault in error.errors())
        raise Unreadable("; ".join(faults)) from None
    except (ValueError, RecursionError):
        raise Unreadable("it is not one complete JSON object") from None
