"""Numbers as people write them, in English and in Korean."""

import re
from dataclasses import dataclass, replace
from decimal import Context, Decimal, localcontext

from benchwright.criteria.matching.declarations import denied

EXACT = Context(prec=100, traps=[])

_SMALL = {"십": 10, "백": 100, "천": 1000}
_LARGE = {"만": 10**4, "억": 10**8, "조": 10**12}
_DIGITS = {syllable: value for value, syllable in enumerate("일이삼사오육칠팔구", 1)}
_SCALES = {"thousand": 3, "k": 3, "million": 6, "m": 6, "billion": 9, "b": 9, "bn": 9, "trillion": 12}
_MEASURES = (
    "% 퍼센트 percent 프로|%p 퍼센트포인트 %포인트|원 ₩ won KRW|$ 달러 dollar dollars USD"
    "|€ 유로 euro euros EUR|£ GBP|¥ 엔 yen"
    "|년 year years|개월 달 month months|월|분기|주 week weeks|일 day days|시간 hour hours|시|분 minute minutes"
    "|초 second seconds|km 킬로미터|m 미터|cm|mm|kg 킬로그램|g 그램|mg|ml|KB|MB|GB|TB"
)
_UNITS = {name: names.split()[0] for names in _MEASURES.split("|") for name in names.split()}
_COUNTERS = ("명", "개", "건", "회", "번", "배", "세", "살", "점", "위", "장", "권", "대", "마리", "곳", "가지", "층")
"""They tell two numbers apart, but 3회 is not wrong where 3번 is expected."""

_FIGURE = r"(?:(?:\d{1,3}(?:,\d{3})++(?!\d)|\d++)(?:\.\d++)?+|\.\d++)"
_POWERS = r"(?:[십백천][만억조]?|[만억조])(?!큼|각|항|에 따)"
_UNIT = "|".join(
    re.escape(name) + ("(?![A-Za-z])" if name[-1].isascii() and name[-1].isalpha() else "")
    for name in sorted([*_UNITS, *_COUNTERS], key=len, reverse=True)
)
_QUANTITY = re.compile(
    rf"""
    (?=[-–\d.$₩€£¥\\MmNn영마십백천만일이삼사오육칠팔구])
    (?<![A-Za-z\d_.^])(?<![A-Za-z]-)
    (?P<minus>(?<![\w%)])[-–]|(?:마이너스|영하)[ ]?|(?<![\d%][ ])(?:[Mm]inus|[Nn]egative)[ ])?
    (?P<currency>[$₩€£¥][ ]?)?(?P<late_minus>(?<=[$₩€£¥])-)?
    (?:
        \\[dt]?frac\{{(?P<over>\d++)\}}\{{(?P<under>\d++)\}}
      | (?<!/)(?:(?P<whole>\d++)[ ])?(?P<above>\d++)/(?P<below>\d++)(?![/\d]|\.\d)
      | (?P<parts>\d++)분의[ ]?(?P<share>\d++)
      | (?<!제)(?P<korean>
            (?:{_FIGURE}(?:{_POWERS}|[ ]{_POWERS}(?=[ ]?(?:{_UNIT}|\d|입니|이다|이에|[.,]?$))))
            (?:[ ]?(?:{_FIGURE}{_POWERS}|[십백천][만억]?(?=[ ]?(?:원|달러|\d|$)))){{0,12}}+
            (?:{_FIGURE}|[ ]{_FIGURE}(?=[ ]?(?:원|달러|명|개(?!월)|건|입니|이다|[.,]?$)))?
        )
      | (?<![가-힣])(?P<spelled>(?:[일이삼사오육칠팔구]?[십백천만억조][ ]?){{1,16}}+[일이삼사오육칠팔구]?)
        (?<!\b[억조])(?=[ ]?(?:원|달러)|(?<=[ ])[명개]|$)
      | (?P<figure>{_FIGURE}(?:[eE][-+]?\d{{1,3}}(?!\d))?)(?!\.\d)
        (?:(?:[ ]?(?:[x×*]|\\times)[ ]?10\^\{{?(?P<exponent>-?\d{{1,3}})(?!\d)\}}?)
          | (?P<scale>[ ](?i:thousand|million|billion|trillion)|[kKMB]|bn|(?(currency)[mb]|(?!)))(?![A-Za-z]))?
    )
    (?:[ ]?(?P<unit>{_UNIT}))?
    """,
    re.VERBOSE,
)
_PIECE = re.compile(rf"{_FIGURE}|[가-힣]")
_OPERATOR = re.compile(r"[ )]*+(?:[-+*/x×÷]|\\times|\\div|\\cdot)?[ (]*+")
_IN_A_FORMULA_BEFORE = re.compile(r"(?:[√∛]\(?|\\sqrt ?\{?|\^\{-?|\\[dt]?frac\{|\}\{)\Z")
_IN_A_FORMULA_AFTER = re.compile(r"(?<=\d)(?:[\^²³√π]| ?\\(?:pi|sqrt)\b)(?!\{?\\circ)")
_BOUND_BEFORE = re.compile(r"(?:\b(?:less|more|fewer|greater) than |(?<=\w )[<>≠] )\Z", re.IGNORECASE)
_BOUND_AFTER = re.compile(r" ?(?:미만|초과|보다)")
_EQUALS = re.compile(r"[ )]*+[=≈] *+")


@dataclass(slots=True)
class Quantity:
    value: Decimal
    unit: str | None
    written: str
    is_year: bool = False
    is_bound: bool = False
    """Whether the text says that the value is less than this or more, and so not this."""

    @property
    def measure(self) -> str | None:
        return None if self.unit in _COUNTERS else self.unit


def quantities(text: str) -> list[Quantity]:
    """Those that the text asserts: none that is denied, a footnote's mark, in a formula or left of an equals sign."""
    found: list[Quantity] = []
    following, in_equation = len(text), False
    with localcontext(EXACT):
        for match in reversed(list(_QUANTITY.finditer(text))):
            start, end = match.span()
            in_equation = following < len(text) and bool(
                _EQUALS.fullmatch(text, end, following) or (in_equation and _OPERATOR.fullmatch(text, end, following))
            )
            following = start
            footnote = start > 1 and text[start - 1] == "[" and text[end : end + 1] == "]"
            before = text[max(0, start - 15) : start]
            in_formula = _IN_A_FORMULA_BEFORE.search(before) or _IN_A_FORMULA_AFTER.match(text, end)
            if not (in_equation or footnote or in_formula or denied(text, start, end)):
                is_bound = bool(_BOUND_BEFORE.search(before) or _BOUND_AFTER.match(text, end))
                found += [replace(number, is_bound=True) if is_bound else number for number in _read(match)]
    return found[::-1]


def _read(match: re.Match[str]) -> list[Quantity]:
    sign = -1 if match["minus"] or match["late_minus"] else 1
    name = match["unit"] or (match["currency"] or "").strip()
    unit, written = _UNITS.get(name, name) or None, match[0].strip()
    if figure := match["figure"]:
        exponent = _SCALES[match["scale"].strip().lower()] if match["scale"] else int(match["exponent"] or 0)
        dated = unit == "년" or match.string[max(0, match.start() - 3) : match.start()].lower() == "in "
        is_year = dated and len(figure) == 4 and figure.startswith(("19", "20"))
        return [Quantity(sign * _figure(figure).scaleb(exponent), unit, written, is_year)]
    if korean := match["korean"] or match["spelled"]:
        return [Quantity(sign * value, unit, written) for value in _korean(korean)]
    above, below = match["over"] or match["above"] or match["share"], match["under"] or match["below"] or match["parts"]
    value = Decimal(match["whole"] or 0) + Decimal(above) / Decimal(below)
    return [Quantity(sign * value, unit, written)] if value.is_finite() else []


def _figure(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))


def _korean(text: str) -> list[Decimal]:
    """The powers of one number descend, so "3만 5천" is one number and "3만 4만" is two."""
    values: list[Decimal] = []
    total = group = Decimal(0)
    figure: Decimal | None = None
    small = large = float("inf")
    for piece in _PIECE.findall(text):
        if power := _SMALL.get(piece):
            if power >= small:
                values.append(total + group)
                total, group, large = Decimal(0), Decimal(0), float("inf")
            group, figure, small = group + (1 if figure is None else figure) * power, None, power
        elif power := _LARGE.get(piece):
            if power >= large:
                values.append(total)
                total = Decimal(0)
            total += (group + (figure or 0) if group or figure is not None else 1) * power
            group, figure, small, large = Decimal(0), None, float("inf"), power
        else:
            figure = Decimal(_DIGITS[piece]) if piece in _DIGITS else _figure(piece)
    if figure is not None and figure >= min(small, large):
        return [*values, total + group, figure]
    return [*values, total + group + (figure or 0)]
