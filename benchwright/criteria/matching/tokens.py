"""The words of a text, for counting their overlap."""

from functools import lru_cache

import regex

from benchwright.text import nfc

_ARTICLES = ("a", "an", "the")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[가-힣{_UNSPACED}]]"
_WORD = regex.compile(
    rf"(?V1)([가-힣]+)|[{_UNSPACED}]|(?:(?<!\w)-(?=\d))?{_LETTER}+(?:(?<=\d)[.:/~-](?=\d){_LETTER}+)*"
)
_WITHIN_WORD = regex.compile(r"(?<=[a-z])['’.-](?=[a-z])|(?<=\d),(?=\d{3}(?!\d))")

_AFTER_CONSONANT = (
    "이었습니다",
    "이에요",
    "이었다",
    "이라고",
    "이며",
    "이고",
    "이나",
    "이랑",
    "으로",
    "은",
    "을",
    "이",
    "과",
)
_AFTER_VOWEL = ("였습니다", "예요", "였다", "라고", "는", "를", "가", "와")
_AFTER_EITHER = (
    "입니다",
    "이다",
    "에서",
    "에게",
    "한테",
    "께서",
    "부터",
    "까지",
    "보다",
    "처럼",
    "에",
    "의",
    "로",
    "도",
    "만",
)
_ENDINGS = tuple(sorted([*_AFTER_CONSONANT, *_AFTER_VOWEL, *_AFTER_EITHER], key=len, reverse=True))
_ENDS_NOUNS = ("의", "로", "도", "만", "과")
"""These also end many nouns of two syllables: 정의, 도로, 온도, 불만, 결과."""


def words(text: str) -> list[str]:
    """In lower case, without punctuation, English articles or Korean particles."""
    parts = nfc(text).casefold().split()
    found = [word for part in parts for word in (_remembered if len(part) < 40 else _words_between_spaces)(part)]
    return [word for word in found if word not in _ARTICLES] or found


def _words_between_spaces(text: str) -> tuple[str, ...]:
    text, found = _WITHIN_WORD.sub("", text), []
    for match in _WORD.finditer(text):
        word = match[0]
        if match[1]:
            before = text[match.start() - 1] if match.start() else " "
            # The 를 of "API를" is a particle. The 만 of "3만" and the 도 of "30도" are not.
            attached = before.isalnum() or before in "%)]\"'’”"
            if attached and _only_endings(word) and not (before.isdigit() and word[0] in "만도"):
                continue
            word = _stem(word)
        found.append(word)
    return tuple(found)


_remembered = lru_cache(maxsize=2**16)(_words_between_spaces)


def characters(text: str) -> list[str]:
    return [character for character in nfc(text).casefold() if character.isalnum()]


def _only_endings(word: str) -> bool:
    return word in _ENDINGS or _stem(word) in _ENDINGS


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    """Strips ending after ending, so that 고양이 and 고양이가 come out the same."""
    for _ in range(4):
        ending = next((ending for ending in _ENDINGS if word.endswith(ending) and _fits(word, ending)), None)
        if ending is None:
            break
        word = word.removesuffix(ending)
    return word


def _fits(word: str, ending: str) -> bool:
    """A particle's form follows the sound before it, which tells the 과 of 사과 from that of 밥과."""
    stem = word.removesuffix(ending)
    if len(stem) < (2 if ending in _ENDS_NOUNS else 1):
        return False
    closed = (ord(stem[-1]) - ord("가")) % 28 > 0
    return ending not in (_AFTER_VOWEL if closed else _AFTER_CONSONANT) or ending in ("이며", "이고")
