"""The query in what a model wrote."""

import re

from benchwright.criteria.textual import after_thinking

# A fence opens at a line's start, or else names its language. SELECT and WITH are no languages.
_CODE_FENCE = re.compile(
    r"(?:^[ \t]*```|```(?=\w*sql))"
    r"(?P<language>(?!select\b|with\b)[\w-]*(?=[ \t]*\r?\n)|\w*sql(?:ite)?\b)?(?P<code>.*?)```",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_INLINE = re.compile(r"`([^`]+)`")


def unfenced(text: str) -> str:
    """Of several blocks, only one that alone is marked as SQL: to choose among queries would be to guess."""
    text = after_thinking(text)
    blocks = list(_CODE_FENCE.finditer(text))
    chosen = blocks if len(blocks) == 1 else [block for block in blocks if "sql" in (block["language"] or "").lower()]
    if len(chosen) == 1:
        return chosen[0]["code"].strip()
    return inline[1].strip() if (inline := _INLINE.fullmatch(text)) else text
