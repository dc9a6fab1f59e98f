from decimal import Decimal, localcontext
from typing import ClassVar, Literal

from pydantic import NonNegativeFloat

from benchwright.criteria.answers import any_of
from benchwright.criteria.base import Subject
from benchwright.criteria.declared import Declared
from benchwright.criteria.matching.declarations import plain
from benchwright.criteria.matching.quantities import EXACT, Quantity, quantities
from benchwright.criteria.textual import listed, quoted
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed

FLOAT_NOISE = Decimal("1e-12")
"""The relative error that a value with decimals may always have, as 0.1 + 0.2 does."""


class Numeric(Declared):
    """The number that the response gives is the expected one, however it is written."""

    revision: ClassVar[int] = 1

    tolerance: NonNegativeFloat = 0
    """How far off it may be, in the expected number's own unit."""
    relative_tolerance: NonNegativeFloat = 0
    """The same, as a share of the expected number: 0.01 is 1%. The larger of the two applies."""
    pick: Literal["only", "first", "last"] = "only"
    """Which of several numbers is the answer. With `only`, a response that leaves that open scores 0."""

    async def score(self, subject: Subject) -> Result:
        answers = self.answers(subject.case)
        expected = list(map(_expected, answers))
        given = _of_the_kind(self.candidates(subject, quantities), expected)
        if not given:
            return passed(False, f"The response gives no number as its answer. Expected {any_of(answers)}.")
        given = {"only": given, "first": given[:1], "last": given[-1:]}[self.pick]
        distinct = list({number.value: number for number in given}.values())
        if len(distinct) > 1:
            numbers = listed(list(dict.fromkeys(quoted(number.written) for number in distinct)))
            return passed(False, f"The response does not settle on one number: {numbers}. Expected {any_of(answers)}.")
        right = all(any(self._agree(number, wanted) for wanted in expected) for number in given)
        verdict = "as expected" if right else f"and {any_of(answers)} is expected"
        return passed(right, f"The response gives {quoted(given[-1].written)}, {verdict}.")

    def _agree(self, given: Quantity, expected: Quantity) -> bool:
        if given.measure and expected.measure and given.measure != expected.measure:
            return False
        with localcontext(EXACT):
            values = [given.value]
            if {given.unit, expected.unit} == {"%", None}:  # 3.5% is written as 3.5 or as 0.035.
                values.append(given.value / 100 if given.unit else given.value * 100)
            whole = all(value == value.to_integral_value() for value in (given.value, expected.value))
            share = max(Decimal(str(self.relative_tolerance)), Decimal(0) if whole else FLOAT_NOISE)
            allowed = max(Decimal(str(self.tolerance)), share * abs(expected.value))
            return any(abs(value - expected.value) <= allowed for value in values)


def _expected(answer: str) -> Quantity:
    numbers = quantities(plain(answer))
    if len(numbers) > 1:
        numbers = [number for number in numbers if not number.is_year] or numbers
    if len({number.value for number in numbers}) != 1:
        raise CaseFailed(
            f"The expected response {quoted(answer)} holds {'several numbers' if numbers else 'no number'}."
        )
    return numbers[0]


def _of_the_kind(given: list[Quantity], expected: list[Quantity]) -> list[Quantity]:
    """Sets aside what cannot be the answer whatever its value: a bound, a year, or a number in another unit."""
    if not any(wanted.is_bound for wanted in expected):
        given = [number for number in given if not number.is_bound]
    if not any(wanted.unit in (None, "년") and 1900 <= wanted.value < 2100 for wanted in expected):
        given = [number for number in given if not number.is_year] or given
    units = {wanted.unit for wanted in expected}
    if None not in units and any(number.unit in units for number in given):
        return [number for number in given if number.unit is None or number.unit in units]
    return given
