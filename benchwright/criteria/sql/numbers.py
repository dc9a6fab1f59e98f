"""When two numbers in a result count as one."""

import math
from collections.abc import Callable, Iterable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import Any

from benchwright.text import nfc

Number = int | float | Decimal


def equating(cells: Iterable[Any], significant_digits: int | None) -> Callable[[Any], Any]:
    """Turns each of the cells into one for which agreeing means `==`."""
    if significant_digits:
        rounded = cache(_rounding(significant_digits))
        return lambda cell: nfc(cell) if isinstance(cell, str) else rounded(cell) if isinstance(cell, Number) else cell
    floats, exact = set[float](), set[Number]()
    for cell in cells:
        if isinstance(cell, Number):
            (floats if isinstance(cell, float) else exact).add(cell)  # type: ignore[arg-type]
    same = _representatives(floats, exact) if floats else {}
    return lambda cell: nfc(cell) if isinstance(cell, str) else same.get(cell, cell) if type(cell) is float else cell


def _rounding(digits: int) -> Callable[[Number], Decimal]:
    context = Context(digits, ROUND_HALF_UP)
    # A float loses its noise first, or 0.12345 and 0.12344999999999999 would round apart.
    return lambda number: context.create_decimal(f"{round(number, 12):.15g}" if type(number) is float else number)


def _agree(one: Number, other: Number) -> bool:
    """To nine digits, but a cent or a second still counts in a number so large that nine digits would hide it."""
    nine_digits = math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    return nine_digits and math.isclose(one, other, rel_tol=1e-13, abs_tol=1e-4)


def _representatives(floats: set[float], exact: set[Number]) -> dict[Number, Number]:
    """Rounding would part two close numbers that straddle a digit, so neighbours are gathered instead.

    Whole numbers and decimals stand for themselves: ids and amounts that differ never agree, however large they are.
    """
    clusters: list[list[Number]] = []
    for number in sorted({*floats, *exact}, key=float):
        if clusters and _agree(number, clusters[-1][0]):
            clusters[-1].append(number)
        else:
            clusters.append([number])
    same = {}
    for cluster in (cluster for cluster in clusters if len(cluster) > 1):
        fixed = [number for number in cluster if number in exact or number % 1 == 0]
        for number in set(cluster).difference(fixed):
            same[number] = min(fixed, key=lambda other: abs(float(other) - float(number)), default=cluster[0])
    return same
