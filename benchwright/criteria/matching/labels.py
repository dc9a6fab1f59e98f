"""The labels of a multiple-choice question's options: A, 1, ①, (가), ㄱ."""

import re
import unicodedata
from dataclasses import dataclass

from benchwright.criteria.matching.declarations import HEDGE, denied

SERIES = {
    "letters": list("ABCDEFGHIJ"),
    "numbers": [str(number) for number in range(1, 21)],
    "syllables": list("가나다라마바사아자차"),
    "consonants": list("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊ"),
}
_PLACES = {
    unicodedata.normalize("NFKC", name): (series, place)
    for series, names in SERIES.items()
    for place, name in enumerate(names)
}
_ENCLOSED = "①-⑳⑴-⒇Ⓐ-Ⓙⓐ-ⓙ㉠-㉨㉮-㉶㈎-㈖"
_LABEL = re.compile(
    rf"(?P<enclosed>[{_ENCLOSED}])번?"
    r"|(?<!\w)(?<!\w['’.])(?P<open>[(\[]|(?i:option|choice) |보기 ?)?"
    r"(?:(?P<letter>[A-Ja-j])(?![A-Za-z\d]|['’.][a-z]|-[a-z]{2}|[+#])번?"
    r"|(?<!\d,)(?P<number>\d{1,2})(?:(?P<numbered> ?번(?!째))|(?![A-Za-z\d%]|\.\d|,\d{3}))"
    r"|(?<=\d,)(?P<next_number>\d)(?!\d)"
    r"|(?<![)\]])(?P<hangul>[가나다라마바사아자차ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊ])(?:번|(?![가-힣])|(?=입니다|이다)))"
)
_CLOSES = re.compile(r"[)\]]|[.:](?=[ \t]+\S)")
_IN_A_PHRASE = re.compile(
    rf"(?! ?{HEDGE}| (?:and|is|nor|because|since|seems|but)\b|입니|이다|이에|예요|[이가은는와과도나]\b|이나\b)"
    r"(?: [A-Za-z]{2}| ?[가-힣](?:[가-힣]| (?![가나다라마]\b))|[가-힣])"
)
_JOINS = re.compile(rf"[\s,/&~)\].]*+(?:(?:{HEDGE}|and\b|및|와|과|이?나)[\s,]*+){{0,2}}", re.IGNORECASE)
_HEDGED = re.compile(rf"(?:{HEDGE}|\bbe|\balso) \Z", re.IGNORECASE)
_AFFIRMS = re.compile(r"[)\]]?(?: is (?:the )?(?:correct|right|best|answer)\b| ?[이가] (?:정답|답|맞))")
_ALONE = re.compile(r"[)\].]?[ \t]*+(?:\n|\Z)")


@dataclass(slots=True)
class Label:
    series: str
    place: int
    """From 0."""
    start: int
    end: int
    certain: bool
    """Whether it is dressed as a label, as (B) and 2번 are. A bare B or 2 could be something else."""

    @property
    def name(self) -> str:
        return SERIES[self.series][self.place]


def labels_in(text: str) -> list[Label]:
    """Everything that could be a label. The "A" of "A cat" and the "2" of "2 reasons" could not."""
    found: list[Label] = []
    for match in _LABEL.finditer(text):
        sign = next(filter(None, match.group("enclosed", "letter", "number", "next_number", "hangul")))
        known = _PLACES.get(unicodedata.normalize("NFKC", sign).strip("()").upper())
        if known is None:
            continue
        start, end = match.span()
        closed = _CLOSES.match(text, end)
        certain = bool(match["enclosed"] or match["numbered"] or closed or (match["open"] or "").strip("(["))
        joined = bool(found and _JOINS.fullmatch(text, found[-1].end, start))
        wordlike = sign in "AaIi" or not (match["letter"] or match["enclosed"])
        phrase = _IN_A_PHRASE.match(text, end) if not match["letter"] or text[end : end + 1] == " " else None
        if wordlike and not certain and phrase and not (joined and not match["letter"]):
            continue
        bracketed = closed and closed[0] in ")]"
        if known[0] == "syllables" and not (bracketed or joined or start == 0 or text[start - 1] == "\n"):
            continue  # "둘 다." names no option.
        found.append(Label(*known, start, end, certain))
    return found


def chosen(text: str, labels: list[Label]) -> list[Label]:
    """Those of one series that the text puts forward. More than one place among them is no answer."""
    labels = [label for label in labels if not denied(text, label.start, label.end)]
    singled_out = [
        at
        for at, label in enumerate(labels)
        if _AFFIRMS.match(text, label.end) or (_starts_line(text, label) and _ALONE.match(text, label.end))
    ]
    if singled_out:
        return [labels[at] for at in _with_neighbours(text, labels, singled_out)]
    if labels and labels[0].start == 0 and labels[0].certain:
        # "B. Vitamin C" chooses B.
        others = [label for label in labels if label.place != labels[0].place]
        if len(others) == 1 and _is_aside(text, others[0], labels[0]):
            return labels[:1]
    return labels


def options_in(text: str) -> list[tuple[str, list[str]]]:
    """Each series that labels options in a text, with their texts. The one that comes last is last."""
    runs: dict[str, list[Label]] = {}
    growing: dict[str, list[Label]] = {}
    for label in labels_in(text):
        run = growing.setdefault(label.series, [])
        if label.certain and label.place in (0, len(run)):
            run = growing[label.series] = [*run[: label.place], label]
            if len(run) > 1:
                runs[label.series] = run
    found = []
    for series, run in sorted(runs.items(), key=lambda entry: entry[1][-1].start):
        ends = [*(label.start for label in run[1:]), len(text)]
        texts = [text[label.end : end].lstrip(").:] \t\n") for label, end in zip(run, ends, strict=True)]
        found.append((series, [text.partition("\n")[0].strip(" ,;") for text in texts]))
    return found


def _starts_line(text: str, label: Label) -> bool:
    return label.start == 0 or text[label.start - 1] == "\n"


def _with_neighbours(text: str, labels: list[Label], places: list[int]) -> list[int]:
    """In "A or B is correct", A is put forward too."""
    pairs = [at for at in range(1, len(labels)) if _offered(text, labels[at], labels[at - 1])]
    singled = set(places)
    return sorted(singled.union(*({at - 1, at} for at in pairs if {at - 1, at} & singled and _near(text, labels, at))))


def _near(text: str, labels: list[Label], at: int) -> bool:
    """A line that explains another option does not offer it."""
    between = text[labels[at - 1].end : labels[at].start]
    return "\n" not in between or any(map(str.isalpha, between))


def _offered(text: str, label: Label, earlier: Label) -> bool:
    hedged = _HEDGED.search(text, max(0, label.start - 15), label.start)
    return bool(hedged or _JOINS.fullmatch(text, earlier.end, label.start))


def _is_aside(text: str, label: Label, leading: Label) -> bool:
    return not (label.certain or _starts_line(text, label) or _offered(text, label, leading))
