"""Which keys lie beside which, on a QWERTY and a 두벌식 keyboard."""

import unicodedata


def _neighbours(*rows: str) -> dict[str, str]:
    places = {key: (x + y / 2, y) for y, row in enumerate(rows) for x, key in enumerate(row)}
    return {
        key: "".join(other for other, (u, v) in places.items() if other != key and abs(x - u) <= 1 and abs(y - v) <= 1)
        for key, (x, y) in places.items()
    }


NEIGHBOURS = _neighbours("qwertyuiop", "asdfghjkl", "zxcvbnm") | _neighbours(
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ", "ㅁㄴㅇㄹㅎㅗㅓㅏㅣ", "ㅋㅌㅊㅍㅠㅜㅡ"
)
SHIFTED = dict(zip("ㅃㅉㄸㄲㅆㅒㅖ", "ㅂㅈㄷㄱㅅㅐㅔ", strict=True))
_CONFUSED = ["aei", "ou", "sz", "ㅐㅔ", "ㅙㅚㅞ", *map("".join, SHIFTED.items())]
MISTYPED = {
    key: NEIGHBOURS.get(key, "") + "".join(group.replace(key, "") for group in _CONFUSED if key in group)
    for key in [*NEIGHBOURS, *"".join(_CONFUSED)]
}
# One key types a consonant wherever it stands in the syllable.
_JAMO = {
    code: unicodedata.lookup("HANGUL LETTER " + unicodedata.name(chr(code)).split()[-1])
    for code in [*range(0x1100, 0x1113), *range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]
}


def letters(word: str) -> str:
    """The word with its Hangul syllables spelt out as jamo, and its accents apart from their letters."""
    return unicodedata.normalize("NFD", word).translate(_JAMO)
