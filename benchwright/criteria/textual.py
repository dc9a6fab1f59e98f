"""What the criteria that look at letters share."""

import re
from collections.abc import Sequence
from typing import Any

from benchwright.criteria.base import Criterion
from benchwright.text import nfc

_CUT_WORD = re.compile(r"[!#-~]+\Z")


class Textual(Criterion):
    ignore_case: bool = False

    def comparable(self, text: str) -> str:
        """Hangul that is composed on one side and decomposed on the other is equal, as are line ends."""
        text = nfc(text).replace("\r\n", "\n")
        return text.casefold() if self.ignore_case else text


def composed(value: Any) -> Any:
    """Plain data with every text composed, the names of its fields too."""
    if isinstance(value, dict):
        return {nfc(name): composed(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(composed, value))
    return nfc(value) if isinstance(value, str) else value


def after_thinking(response: str) -> str:
    """What a model answers after its `<think>` block. One that is still thinking has answered nothing."""
    _, closed, answer = response.partition("</think>")
    if closed and not response.lstrip().startswith(("{", "[", "```")):
        return answer.strip()
    return "" if response.lstrip().startswith("<think>") else response.strip()


def excerpt(text: str, length: int = 120) -> str:
    """It ends between words: cut in half, a leaked key could not be recognised and hidden."""
    return text if len(text) <= length else _CUT_WORD.sub("", text[: length - 1]) + "…"


def quoted(text: str) -> str:
    return f'"{excerpt(text)}"'


def listed(texts: Sequence[str], joint: str = ", ", most: int = 5) -> str:
    return joint.join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
