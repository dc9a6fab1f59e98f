"""What the criteria that look at letters share."""

from benchwright.criteria.base import Criterion
from benchwright.text import clip, nfc


class Textual(Criterion):
    ignore_case: bool = False

    def comparable(self, text: str) -> str:
        """Hangul that is composed on one side and decomposed on the other is equal, as are line ends."""
        text = nfc(text).replace("\r\n", "\n")
        return text.casefold() if self.ignore_case else text


def quoted(text: str) -> str:
    return f'"{clip(text, 120)}"'
