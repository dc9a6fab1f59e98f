"""The documents of a context: texts, ids or `{id, text, grade}`."""

import math
from dataclasses import dataclass
from typing import Any

from benchwright.benchmark.values import MEANT_AS_JSON
from benchwright.criteria.textual import quoted
from benchwright.text import as_data, as_text, nfc

_ID = ("id", "doc_id", "document_id")
_TEXT = ("text", "content", "page_content")
_GRADE = ("grade", "relevance")


@dataclass(slots=True)
class Document:
    """A plain item could be an id or a text, and so stands as both."""

    id: str | None
    text: str | None
    grade: float = 1
    plain: bool = False

    @property
    def name(self) -> str:
        return quoted(self.id or self.text or "")


def read_documents(value: Any, *, graded: bool) -> list[Document]:
    """Raises ValueError. A graded context may also be one mapping from ids to grades."""
    value = as_data(value)
    if isinstance(value, str) and MEANT_AS_JSON.match(value):
        raise ValueError('it is not valid JSON. Write a list as ["first", "second"], with straight double quotes')
    items = value if isinstance(value, list) else [value] if as_text(value).strip() else []
    if graded and len(items) == 1 and isinstance(items[0], dict) and items[0].keys().isdisjoint(_ID + _TEXT + _GRADE):
        return [Document(_name(name), _name(name), _grade(grade), plain=True) for name, grade in items[0].items()]
    return [_document(item, number, graded) for number, item in enumerate(items, 1)]


def _document(item: Any, number: int, graded: bool) -> Document:
    if isinstance(item, dict):
        document = Document(_name(_field(item, _ID)), _name(_field(item, _TEXT)))
        if graded and (grade := _field(item, _GRADE)) is not None:
            document.grade = _grade(grade)
    else:
        name = None if isinstance(item, list) else _name(item)
        document = Document(name, name, plain=True)
    # A retriever may well return an empty chunk, which takes a rank like any other.
    if not (document.id or document.text) and (graded or not _is_empty_chunk(item)):
        raise ValueError(f"item {number} is not a text, an id, or a mapping with one of them")
    return document


def _is_empty_chunk(item: Any) -> bool:
    return not item.keys().isdisjoint(_TEXT) if isinstance(item, dict) else not isinstance(item, list)


def _field(item: dict[str, Any], names: tuple[str, ...]) -> Any:
    for name in names:
        if item.get(name) is not None:
            return item[name]
    return None


def _name(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(nfc(as_text(value)).split()) or None


def _grade(value: Any) -> float:
    try:
        grade = float(value)
    except (TypeError, ValueError, OverflowError):
        grade = math.nan
    if not math.isfinite(grade):
        raise ValueError(f"the grade {quoted(as_text(value))} is not a number")
    return grade
