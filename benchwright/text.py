"""Text as every part must agree on it: composed, serialised and hashed one way."""

import hashlib
import json
import math
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

nfc = partial(unicodedata.normalize, "NFC")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_encode = json.JSONEncoder(ensure_ascii=False).encode
_encode_sorted = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def to_json(value: Any) -> str:
    """JSON with Korean left readable. Half a surrogate pair, which no file can hold, becomes a question mark."""
    return _encode(value).encode(errors="replace").decode()


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else to_json(value)


def whole(values: dict[str, Any]) -> str:
    """A lone value without its name."""
    if len(values) == 1:
        return as_text(*values.values())
    return "; ".join(f"{name}: {as_text(value)}" for name, value in values.items())


def as_data(value: Any) -> Any:
    """A list or mapping that came as JSON in a cell. Anything else stays as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False, parse_constant=str)
    return value


def number_in(cell: str) -> float | None:
    try:
        return number if math.isfinite(number := float(cell)) and "_" not in cell else None
    except ValueError:
        return None


def texts_in(value: Any) -> Iterable[str]:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in texts_in(item)]
    return [value] if isinstance(value, str) else []


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def digest(value: Any, length: int = 16) -> str:
    """A hash of plain data. Stored runs hold these, so the recipe must never change."""
    return hashlib.sha256(_encode_sorted(value).encode(errors="surrogatepass")).hexdigest()[:length]


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def harmless(text: str) -> str:
    """For a terminal: control characters are spelled out, and so cannot move the cursor or reorder the line."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
