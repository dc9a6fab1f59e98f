"""Keyboard slips, made without a model."""

import hashlib
import unicodedata

import regex

from benchwright.tools.keyboard import NEIGHBOURS, SHIFTED, letters
from benchwright.tools.similarity import HAN_DIGITS, plain

_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
_FINALS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_CODE = rf"[^\s{_UNSPACED}]"
_PIECE = regex.compile(
    rf"""https?://\S+
    | (?<!{_CODE}) {_CODE}*? (?:@|://|[a-z]\.[a-z]{{2}}) {_CODE}*   # an e-mail address, a host or a file
    | (?: (?<!{_CODE}) {_CODE}*? \p{{N}} {_CODE}* | [{HAN_DIGITS}]+ )   # a number or a code,
      (?: (?<=[만억천조])\ 원\w* | [\p{{Katakana}}ー]+ | [{_UNSPACED}]{{1,2}} )?   # and its unit
    | (?P<word> (?:(?=[{_UNSPACED}])(?![{HAN_DIGITS}])\p{{L}}\p{{M}}*)+ | (?:(?![{_UNSPACED}])\p{{L}}\p{{M}}*)+ )""",
    regex.VERBOSE | regex.IGNORECASE,
)
_LETTERS_PER_SLIP = 60
_MOST_SLIPS = 4
_MOST_MISSES = 200


def with_typos(text: str, seed: str, number: int) -> list[str]:
    """Up to `number` distinct misspellings of the text. Asking for more keeps the earlier ones."""
    words = [(match, slips) for match in _PIECE.finditer(text) if match["word"] and (slips := _slips(match[0]))]
    count = min(1 + len(letters(text)) // _LETTERS_PER_SLIP, _MOST_SLIPS, len(words))
    variants: list[str] = []
    seen = {plain(text)}
    attempt = misses = 0
    while words and len(variants) < number and misses < _MOST_MISSES:
        attempt += 1
        chosen = {_draw(len(words), seed, attempt, "word", slip) for slip in range(count)}
        variant = text
        for at in sorted(chosen, reverse=True):  # From the end, so that earlier offsets stay true.
            match, slips = words[at]
            variant = variant[: match.start()] + slips[_draw(len(slips), seed, attempt, at)] + variant[match.end() :]
        if (key := plain(variant)) in seen:
            misses += 1
        else:
            seen.add(key)
            variants.append(variant)
            misses = 0
    return variants


def _draw(size: int, *parts: object) -> int:
    """From a hash, because `random.choice` may change between Python versions."""
    name = "\0".join(map(str, parts)).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.sha256(name).digest()[:8]) % size


def _slips(word: str) -> list[str]:
    signs: list[str] = regex.findall(r"\X", unicodedata.normalize("NFC", word))
    slips = []
    for at, sign in enumerate(signs[:40]):  # The bound is for scripts in which a whole paragraph is one word.
        head, rest = "".join(signs[:at]), signs[at + 1 :]
        if len(sign) == 1 and "가" <= sign <= "힣":
            slips += [head + wrong + "".join(rest) for wrong in _syllables(sign)]
        elif len(signs) > 1:
            wrongs = [""] if at else []  # People seldom miss the first letter.
            if sign.isascii():
                wrongs += [sign * 2, *(key.upper() if sign.isupper() else key for key in NEIGHBOURS[sign.lower()])]
            slips += [head + wrong + "".join(rest) for wrong in wrongs]
            if rest and rest[0] != sign:
                # Listed as often as a wrong key, which has several forms, so that swaps are not rare.
                slips += [head + rest[0] + sign + "".join(rest[1:])] * (2 if sign.isascii() else 1)
    return slips


def _syllables(syllable: str) -> list[str]:
    """What one slip on a 두벌식 keyboard makes of a syllable, where that is still a syllable."""
    code = ord(syllable) - ord("가")
    initial, vowel, final = _INITIALS[code // 588], _VOWELS[code // 28 % 21], _FINALS[code % 28]
    typed = [(wrong, vowel, final) for wrong in _near(initial) if wrong in _INITIALS]
    typed += [(initial, wrong, final) for wrong in _near(vowel) if wrong in _VOWELS]
    typed += [
        (initial, vowel, wrong) for wrong in ("ㄴㅇㅅ" if final == " " else " " + _near(final)) if wrong in _FINALS
    ]
    return [chr(ord("가") + _INITIALS.index(i) * 588 + _VOWELS.index(v) * 28 + _FINALS.index(f)) for i, v, f in typed]


def _near(jamo: str) -> str:
    return SHIFTED.get(jamo) or NEIGHBOURS.get(jamo) or {"ㅚ": "ㅙ", "ㅙ": "ㅚ"}.get(jamo, "")
