"""Where two texts differ, word by word."""

import re
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

from benchwright.text import clip

MOST_WORDS = 1500
"""Matching takes time with the square of the length, so longer texts are matched by sentence, then not at all."""
_WORDS = re.compile(r"\d+(?:[.,]\d+)+|\w+|\s+|.", re.DOTALL)
_SQL_WORDS = re.compile(r"""(?:'[^']*'|"[^"]*"|\w+|.)\s*""", re.DOTALL)
_SENTENCES = re.compile(r"(?:[^.!?\n]|\.(?=\w))+[.!?\n]*|.", re.DOTALL)


class Piece(NamedTuple):
    text: str
    differs: bool


Marked = tuple[list[Piece], list[Piece]]


def mark(before: str, after: str) -> Marked:
    """Each side's pieces add up to its text."""
    if before == after:
        return [Piece(before, False)], [Piece(after, False)]
    budget = 4 * MOST_WORDS
    sides: Marked = [], []
    for old, new, differs in _runs(_SENTENCES.findall(before), _SENTENCES.findall(after)):
        old_words, new_words = (_WORDS.findall(old), _WORDS.findall(new)) if differs else ([], [])
        budget -= len(old_words) + len(new_words)
        for *texts, changed in _runs(old_words, new_words) if differs and budget > 0 else [(old, new, differs)]:
            for pieces, text in zip(sides, texts, strict=True):
                _add(pieces, Piece(text, changed))
    return sides


def mark_sql(before: str, after: str) -> Marked:
    """Case and spacing count only between quotes."""
    words = [_SQL_WORDS.findall(text) for text in (before, after)]
    if max(map(len, words)) > MOST_WORDS:
        return mark(before, after)
    old, new = ([word.strip() if word[0] in "'\"" else word.strip().casefold() for word in side] for side in words)
    sides: Marked = [], []
    for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for pieces, text in zip(sides, ("".join(words[0][a:b]), "".join(words[1][c:d])), strict=True):
            _add(pieces, Piece(text.rstrip(), tag != "equal"))
            _add(pieces, Piece(text[len(text.rstrip()) :], False))
    return sides


def excerpts(before: str, after: str, length: int = 240) -> Marked:
    """From a little before the first difference."""
    alike = len(commonprefix([before, after])) if before != after else 0  # noqa: RUF071  These are no paths.
    start = before.rfind(" ", max(0, alike - 60), alike - 30) + 1 or alike - 30 if alike > length * 0.6 else 0
    old, new = (
        clip("…" * bool(start) + " ".join(text[start : start + 2 * length].split()), length) for text in (before, after)
    )
    return mark(old, new)


def _runs(old: list[str], new: list[str]) -> list[tuple[str, str, bool]]:
    if max(len(old), len(new)) > MOST_WORDS:
        return [("".join(old), "".join(new), True)]
    # Spaces would match everywhere, and so would what a long text repeats.
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=len(new) > 300)
    return [("".join(old[a:b]), "".join(new[c:d]), tag != "equal") for tag, a, b, c, d in matcher.get_opcodes()]


def _add(pieces: list[Piece], piece: Piece) -> None:
    """Changed words with only a space between them are one change."""
    if not piece.text:
        return
    if piece.differs and len(pieces) > 1 and pieces[-1] == Piece(" ", False):
        piece = Piece(pieces.pop().text + piece.text, True)
    if pieces and pieces[-1].differs == piece.differs:
        piece = Piece(pieces.pop().text + piece.text, piece.differs)
    pieces.append(piece)
