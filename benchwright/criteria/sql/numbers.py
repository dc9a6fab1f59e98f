"""When two numbers in a result count as one."""

import math
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from itertools import pairwise

from benchwright.criteria.sql.mapping import Column
from benchwright.text import nfc

Number = int | float | Decimal

_ALL_WHOLE = 2**53
"""From here every float is whole, even one that is only the noise of a sum."""


def equated(columns: list[Column], significant_digits: int | None) -> list[Column]:
    """With cells for which agreeing means `==`."""
    kinds = [set(map(type, column)) for column in columns]
    if significant_digits:
        rounded = cache(_rounding(significant_digits))
        columns = [tuple(rounded(cell) if isinstance(cell, Number) else cell for cell in column) for column in columns]
    elif floats := {cell for column in _holding({float}, columns, kinds) for cell in column if type(cell) is float}:
        numeric = _holding({int, Decimal}, columns, kinds)
        exact = {cell for column in numeric for cell in column if isinstance(cell, int | Decimal)}
        if same := _representatives(floats, exact):
            columns = [tuple(map(same.get, column, column)) for column in columns]
    return [
        tuple(nfc(cell) if isinstance(cell, str) else cell for cell in column) if str in held else column
        for column, held in zip(columns, kinds, strict=True)
    ]


def _holding(wanted: set[type], columns: list[Column], kinds: list[set[type]]) -> Iterator[Column]:
    return (column for column, held in zip(columns, kinds, strict=True) if held & wanted)


def _rounding(digits: int) -> Callable[[Number], Decimal]:
    context = Context(digits, ROUND_HALF_UP)
    # A float loses its noise first, or 0.12345 and 0.12344999999999999 would round apart.
    return lambda number: context.create_decimal(f"{round(number, 12):.15g}" if type(number) is float else number)


def _agree(one: Number, other: Number) -> bool:
    """To nine digits, but a cent or a second still counts in a number so large that nine digits would hide it."""
    nine_digits = math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    return nine_digits and math.isclose(one, other, rel_tol=1e-13, abs_tol=1e-4)


def _representatives(floats: set[float], exact: set[int | Decimal]) -> dict[Number, Number]:
    """Rounding would part two close numbers that straddle a digit, so neighbours are gathered instead.

    Whole numbers and decimals stand for themselves: ids and amounts that differ never agree, however large they are.
    """
    clusters: list[list[Number]] = []
    for earlier, number in pairwise(sorted(floats | exact, key=float)):
        if clusters and clusters[-1][-1] is earlier:
            if _agree(number, clusters[-1][0]):
                clusters[-1].append(number)
        elif _agree(number, earlier):
            clusters.append([earlier, number])
    same = {}
    for cluster in clusters:
        fixed = [
            number for number in cluster if number in exact or (number % 1 == 0 and abs(float(number)) < _ALL_WHOLE)
        ]
        for number in set(cluster).difference(fixed):
            same[number] = min(fixed, key=lambda other: abs(float(other) - float(number)), default=cluster[0])
    return same
