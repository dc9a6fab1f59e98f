"""What a response should rest on, and whether a quote is really in it."""

import re
import unicodedata
from typing import Any

from benchwright.conversation import ToolCall
from benchwright.text import as_data, as_text, texts_in

_ELLIPSIS = re.compile(r"\[?(?:…|\.\.\.)\]?")
_IGNORED = re.compile(r"""[\s"'‘’“”«»`*\u200b]+""")
_DASHES = str.maketrans("‐‑–—−", "-----")
_SHORTEST_PART = 4
"""A shorter quote would be found anywhere, so it must be a whole word or number of the source."""


class Sources:
    def __init__(self, context: Any, calls: list[ToolCall]) -> None:
        context = as_data(context)
        passages = [_passage(item) for item in (context if isinstance(context, list) else [context])]
        results = [(call, as_data(call.result)) for call in calls if call.result is not None]
        self.shown = [text for text in passages if text.strip()]
        self.shown += [f"{call.name}({as_text(call.arguments)}) returned: {as_text(data)}" for call, data in results]
        # A call's arguments are the target's own words, and so support nothing.
        self._texts = passages + [text for _, data in results for text in (as_text(data), *texts_in(data))]
        self._plain = "\0".join(map(_plain, self._texts))

    def hold(self, quote: str) -> bool:
        """Letter for letter, apart from case, spacing and quotation marks. An ellipsis may join passages."""
        parts = [part for piece in _ELLIPSIS.split(quote) if (part := _plain(piece).strip(".,;:!?。"))]
        return bool(parts) and all(map(self._holds, parts))

    def _holds(self, part: str) -> bool:
        if part not in self._plain or not re.search(r"\w", part):
            return False
        if len(part) >= _SHORTEST_PART and not (part[0].isdigit() or part[-1].isdigit()):
            return True
        # "5%" is not in "35%", nor "12" in "12,000".
        before = r"(?<!\d)(?<!\d[.,])" if part[0].isdigit() else r"(?<!\w)" * (len(part) < _SHORTEST_PART)
        after = r"(?![.,]?\d)" if part[-1].isdigit() else r"(?![a-z])" * (len(part) < _SHORTEST_PART)
        pattern = re.compile(before + f"(?:{_IGNORED.pattern})?".join(map(re.escape, part)) + after)
        return any(pattern.search(_folded(text)) for text in self._texts)


def _passage(item: Any) -> str:
    """A passage keeps its title, date and the like, since a response may cite them."""
    return (
        "\n".join(f"{key}: {as_text(value)}" for key, value in item.items())
        if isinstance(item, dict)
        else as_text(item)
    )


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_DASHES)


def _plain(text: str) -> str:
    return _IGNORED.sub("", _folded(text))
