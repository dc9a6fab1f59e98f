"""Where a response declares its answer, and what it denies."""

import re
from collections.abc import Iterator

HEDGE = r"(?:(?:or|maybe|perhaps|possibly|alternatively)\b|또는|혹은|아니면)"

_PLAIN = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x2212: 0x2D, 0x3000: 0x20, 0xA0: 0x20}
_MARKUP = re.compile(r"\*\*|__|`|\r|\\(?:text|textbf|mathrm|mathbf)(?=\{)|\\[,!()\[\]]|\\(?=[%$])")
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*+\})*+)\}|^#### *+(\S++)\Z", re.MULTILINE)
_DECLARES = re.compile(
    r"(?<!wrong )(?<!incorrect )\b(?P<final>final |최종 ?)?"
    r"(?:(?:answer|(?:correct|right|best) (?:option|choice))(?:\"? ?[:=]| (?:is|would be)\b:?|(?=\n))"
    r"|(?:정답|답)(?:\"? ?[:=)\]]|은:?|(?=\n)|(?= [\d(①-⑳])))\s*+",
    re.IGNORECASE,
)
_ENDS = re.compile(
    rf"(?:[.!?;](?=\s)|\n)(?!\s{{0,9}}+{HEDGE})"
    r"(?![ \t\n]{0,9}+[-*•(]? ?[\dA-Z①-⑳가나다라마][\d,.)]{0,20}+ ?(?:\n|\Z))"
    r'|\b(?:because|since|왜냐하면)\b|, ?"\w+":',
    re.IGNORECASE,
)
_FIRST_ITEM = re.compile(r"[-*•] |(?:\(?[Aa1가ㄱ][.):]|[①Ⓐⓐ㉮㉠])")
_SECOND_ITEM = re.compile(r"\n[-*•] |(?<![^\s,;])(?:\(?[Bb2나ㄴ][.):]|[②Ⓑⓑ㉯㉡])")
_NOT_BEFORE = re.compile(
    r"(?:\bnot|n't|\bneither|\bnor|\bexcept|\bother than)(?: be)?(?: option| choice)? [(\[]?\Z", re.IGNORECASE
)
_NOT_AFTER = re.compile(
    r"[)\]]?(?: is (?:wrong|incorrect|not)\b| isn't"
    r"|(?:[이가은는도] ?| )(?:(?:정답|답)이 )?(?:아니(?!면)|아닙|아님|오답|틀))"
)


def plain(text: str) -> str:
    """Without emphasis, LaTeX's spacing or full-width forms."""
    return _MARKUP.sub("", text if text.isascii() else text.translate(_PLAIN)).replace("{,}", ",").strip()


def denied(text: str, start: int, end: int) -> bool:
    """As in "not 5" and "2번이 아니라"."""
    return bool(_NOT_AFTER.match(text, end) or _NOT_BEFORE.search(text, max(0, start - 20), start))


def declarations(response: str) -> tuple[list[str], list[str]]:
    """The passages that are called the final answer, and those that are called the answer."""
    final = [boxed or hashed for boxed, hashed in _BOXED.findall(response)]
    other: list[str] = []
    for mark, passage in _marked(response):
        (final if mark["final"] else other).append(passage)
    return final, other


def _marked(response: str) -> Iterator[tuple[re.Match[str], str]]:
    """A passage ends with its sentence, unless it goes on to hedge or is the first item of a list."""
    marks = list(_DECLARES.finditer(response))
    for mark, limit in zip(marks, [*(mark.start() for mark in marks[1:]), len(response)], strict=False):
        rest = response[mark.end() : limit]
        second = _SECOND_ITEM.search(rest) if _FIRST_ITEM.match(rest) else None
        listing = second and not _FIRST_ITEM.match(rest[: second.start()].rstrip().partition("\n")[2].lstrip())
        end = _ENDS.search(rest, second.end() if second and listing else 0)
        yield mark, rest[: end.start()] if end else rest
