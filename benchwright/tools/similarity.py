"""Tell a new text from one that repeats an earlier text.

Texts are matched word for word, because no share of common characters separates the two cases: in a short
question a changed ending alters more characters than a changed city does.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

import regex

from benchwright.tools.keyboard import MISTYPED, letters

HAN_DIGITS = "〇零一二两三四五六七八九十百千万亿"
_TOKEN = regex.compile(
    rf"""(?:(?<![\da-z])-)? (?:(?<![\w.])\.)? \d+ (?:\.\d+)*    # a number, with its sign and decimals
    | [{HAN_DIGITS}]+ | [[\p{{L}}\p{{M}}]--[{HAN_DIGITS}]]+
    | (?<=\d\ ?) [\-*/:~^] (?=\ ?\d) | !(?==) | (?<=[a-z])\#    # 3-5, 10:30, != and C#
    | (?![~^`])[\p{{S}}%]""",
    regex.VERBOSE | regex.VERSION1,
)
_IGNORED = regex.compile(r"[\p{Cf}\ufe0f]|(?<=\p{L})['’](?=\p{L})|(?<=\d),(?=\d{3}(?!\d))")
_RAISED = regex.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹])")
# Negations, question words and prepositions are left out on purpose: they change what is asked.
_FILLER = regex.compile(
    "a|an|the|please|kindly|just|really|very|actually|exactly|basically|quickly|simply|hi|hey|hello|um|so|thanks"
    "|혹시|좀|그냥|정말|진짜|너무|아주|매우|엄청|제발|그럼|그런데|근데|저기|저기요|도대체|과연|일단|정확히|안녕하세요"
)
_OPEN = "".join(map(chr, range(ord("가"), ord("힣"), 28)))
_ENDING = regex.compile(
    rf"""(?<=[가-힣]) (?: [하되]?(?:나요|세요|지요|죠) | [인한]가요? | 이?[에예]요 | 이야 | [입합됩습]니[까다]
        | [해돼어아]요 | [을할될]까요? )$
    | (?<=[{_OPEN}])[가는를]$ | (?<=[가-힣])(?<![{_OPEN}])[이은을]$   # a particle agrees with 받침: 물가 is a noun
    | (?<=[가-힣]{{2}})[의요해돼야어다]$ | (?<=[있없했됐었았싶])[어다니지]$
    | (?<=[a-z]{{3}})(?<!s)s$
    | ^请问? | (?:[吗呢吧啊呀]|(?:です|ます|でしょう)か?)$ | (?<=[\p{{Han}}\p{{Katakana}}ー])[はがを]""",
    regex.VERBOSE,
)
# Endings that fuse with the stem, so that cutting them off would not leave it.
_FUSED = regex.compile(
    "(?:^(?P<되>됩니[까다]|돼요?|될까요?)|^(?P<하>합니[까다]|해요?|할까요?)|(?P<주>줘요?|줄래요?|주실래요|주십시오)"
    "|^(?P<뭐>무엇|뭐야|뭔가요?|뭡니까))$"
)
_NUMERAL = regex.compile(
    rf"[{HAN_DIGITS}]|[일이삼사오육칠팔구십백천]+(?:개월|[월년일원회층십백천만억])|[ivx]+$"
    "|(?:one|two|three|four|five|six|seven|eight|nine|ten)(?:t?y|t?h)?$"
)
_LETTERS_PER_TYPO = 40
_RARER = 50
_NEGATION = "不没沒未无無非别"
# A content word does not fit where one of these stood, so a stranger one key away is a typo however short it is.
_GRAMMAR = regex.compile(
    "the|an|and|or|but|if|of|to|in|on|off|at|by|for|from|with|as|is|are|was|be|do|does|did|ha[sd]|have|can|will"
    "|no|not|now|cant|dont|wont|it|its|my|me|we|us|our|you|your|he|her|his|this|that|what|when|who|why|how|much|many"
)


def plain(text: str) -> str:
    """The text without differences of case, spacing, punctuation, width or Unicode composition."""
    return _joined(_words(text))


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", _RAISED.sub("^", text)).casefold())
    text = " ".join(_IGNORED.sub("", text).replace("−", "-").replace("–", "-").split())
    return _TOKEN.findall(text) or [text.replace(" ", "")]


def _joined(words: Sequence[str]) -> str:
    """Spaces go, except the one that keeps "1 2" from being 12."""
    return regex.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


class _Index:
    """A trie of words. A search follows only a word and its misspellings, however many rows share a pattern."""

    def __init__(self) -> None:
        self.edges: dict[tuple[int, str], int] = {}
        self.ends: set[int] = set()
        self.uses: Counter[str] = Counter()
        self.alike: dict[str, list[str]] = {}
        self.spelt: dict[str, str] = {}
        self.shortened: dict[str, list[str]] = {}

    def add(self, words: Sequence[str]) -> None:
        node = 0
        for word in words:
            self._learn(word)
            # A typo is filed under the usual spelling. On a branch of its own it would slow every later search.
            enough = _RARER * (self.uses[word] + 1)
            usual = next((other for other in self.alike[word] if self.uses.get(other, 0) >= enough), word)
            node = self.edges.setdefault((node, usual), len(self.edges) + 1)
        self.ends.add(node)
        self.uses.update(set(words))

    def holds(self, words: Sequence[str]) -> bool:
        paths = [(0, 1 + len(letters("".join(words))) // _LETTERS_PER_TYPO)]
        for word in words:
            self._learn(word)
            slips = [other for other in self.alike[word] if other in self.uses]
            same = [(child, spare) for node, spare in paths if (child := self.edges.get((node, word)))]
            paths = same + [
                (child, spare - 1)
                for node, spare in paths
                if spare
                for other in slips
                if (child := self.edges.get((node, other))) and not self._both_in_use(word, other)
            ]
            if not paths:
                return False
        return any(node in self.ends for node, _ in paths)

    def _both_in_use(self, word: str, other: str) -> bool:
        """Then they are two words, as 입금 and 임금 are, unless one is so much rarer that it must be a typo."""
        few, many = sorted((self.uses[word], self.uses[other]))
        return self.uses[other] > 1 and many < _RARER * few

    def _learn(self, word: str) -> None:
        """Link a word, once, to the known words that are one slip away."""
        if word in self.alike:
            return
        self.alike[word] = []
        keys = letters(word)
        if len(keys) > 200 or not word[:1].isalpha() or _NUMERAL.match(word):
            return
        cuts = [(keys[:at], key, keys[at + 1 :]) for at, key in enumerate(keys)]
        swapped = [head + tail[:1] + key + tail[1:] for head, key, tail in cuts]
        mistyped = [head + wrong + tail for head, key, tail in cuts for wrong in MISTYPED.get(key, "")]
        # Without its first letter a word is usually another word: block, atypical, 副总经理.
        dropped = [head + tail for head, key, tail in cuts[1:] if key not in _NEGATION]
        found = [self.spelt[other] for other in swapped + mistyped + dropped if other in self.spelt]
        for other in dict.fromkeys(found + self.shortened.get(keys, [])):
            spelling = letters(other)
            # Short words are too often one letter from another word.
            long_enough = max(len(keys), len(spelling)) >= (3 if spelling in swapped else 5)
            if long_enough or bool(_GRAMMAR.fullmatch(word)) != bool(_GRAMMAR.fullmatch(other)):
                self.alike[word].append(other)
                self.alike[other].append(word)
        self.spelt[keys] = word
        for short in dropped:
            self.shortened.setdefault(short, []).append(word)


class Seen:
    """The texts so far. Those it starts with are all kept, even if they repeat each other."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._plain: set[str] = set()
        self._cores: set[str] = set()
        # A typo can hide an ending or a filler word, so the words are also indexed as they were written.
        self._written, self._stemmed = _Index(), _Index()
        for words in map(_words, texts):
            self._keep(words, _stems(words))

    def add(self, text: str) -> Literal["new", "duplicate", "near_duplicate"]:
        """Say what the text is, and keep it only if it is new."""
        words = _words(text)
        if _joined(words) in self._plain:
            return "duplicate"
        stems = _stems(words)
        if _joined(stems) in self._cores or self._written.holds(words) or self._stemmed.holds(stems):
            return "near_duplicate"
        self._keep(words, stems)
        return "new"

    def _keep(self, words: list[str], stems: list[str]) -> None:
        self._plain.add(_joined(words))
        self._cores.add(_joined(stems))
        self._written.add(words)
        self._stemmed.add(stems)


def _stems(words: list[str]) -> list[str]:
    return [_stem(word) for word in words if not _FILLER.fullmatch(word)] or words


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    for _ in range(2):  # So that 고양이가 comes to the same as 고양이.
        word = _ENDING.sub("", _FUSED.sub(lambda match: str(match.lastgroup), word)) or word
    return word
