"""Whether two results hold the same rows, as multisets, under one mapping of columns."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from benchwright.criteria.sql.sqlite import Rows
from benchwright.text import clip, count, nfc

MAX_STEPS = 20_000
"""Columns are tried only against those with the same values, so only a contrived result comes near this."""

Column = tuple[Any, ...]


class TooAmbiguous(Exception):
    pass


def difference(expected: Rows, actual: Rows) -> str | None:
    """How the results differ, in a sentence, or None if they match."""
    if len(actual.columns) != len(expected.columns):
        return (
            f"It returns {count(len(actual.columns), 'column')} ({clip(', '.join(actual.columns), 200)}), "
            f"not {len(expected.columns)} ({clip(', '.join(expected.columns), 200)})."
        )
    wanted, given = _comparable_columns(expected, actual)
    if len(actual.rows) == len(expected.rows) and _can_be_mapped(wanted, given):
        return None
    sizes = f"It returns {count(len(actual.rows), 'row')}, not {len(expected.rows):,}."
    opening = "The rows differ." if len(actual.rows) == len(expected.rows) else sizes
    rows_wanted, rows_given = Counter(zip(*wanted, strict=True)), Counter(zip(*_aligned(wanted, given), strict=True))
    return opening + _examples("Missing", rows_wanted - rows_given) + _examples("Unexpected", rows_given - rows_wanted)


def _comparable_columns(*results: Rows) -> list[list[Column]]:
    """Columns in which equal means `==`: text is composed, and floats that agree have become one number."""
    same = _representatives({cell for result in results for row in result.rows for cell in row if _is_number(cell)})

    def comparable(cell: Any) -> Any:
        return nfc(cell) if isinstance(cell, str) else same.get(cell, cell) if isinstance(cell, float) else cell

    return [
        [tuple(comparable(row[index]) for row in result.rows) for index in range(len(result.columns))]
        for result in results
    ]


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float)


def _agree(one: float, other: float) -> bool:
    """To nine digits, but a cent or a second still counts in a number so large that nine digits would hide it."""
    nine_digits = math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    return nine_digits and math.isclose(one, other, rel_tol=1e-13, abs_tol=1e-4)


def _representatives(numbers: set[float]) -> dict[float, float]:
    """Rounding would part two close numbers that straddle a digit, so neighbours are gathered instead.

    Whole numbers stand for themselves: ids and amounts that differ by one never agree, however large they are.
    """
    clusters: list[list[float]] = []
    for number in sorted(numbers):
        if clusters and _agree(number, clusters[-1][0]):
            clusters[-1].append(number)
        else:
            clusters.append([number])
    same = {}
    for cluster in (cluster for cluster in clusters if len(cluster) > 1):
        whole = {number for number in cluster if number % 1 == 0}
        for number in set(cluster) - whole:
            nearest = round(number)
            same[number] = nearest if nearest in whole else cluster[0]
    return same


def _can_be_mapped(wanted: list[Column], given: list[Column]) -> bool:
    """Maps one column at a time, and goes on only while the rows agree on all the columns mapped so far."""
    if Counter(zip(*wanted, strict=True)) == Counter(zip(*given, strict=True)):
        return True
    values = {column: frozenset(Counter(column).items()) for column in {*wanted, *given}}
    if Counter(values[column] for column in wanted) != Counter(values[column] for column in given):
        return False
    # Identical columns are interchangeable, so each is mapped once, with its number of copies.
    copies_wanted, copies_given = Counter(wanted), Counter(given)
    options = {
        column: [other for other, n in copies_given.items() if n == copies and values[other] == values[column]]
        for column, copies in copies_wanted.items()
    }
    order = sorted(options.items(), key=lambda option: len(option[1]))

    def extensions(used: frozenset[int], left: list[int], right: list[int]) -> Iterator[Any]:
        """`left` and `right` number the rows, so that rows which agree so far have equal numbers."""
        column, candidates = order[len(used)]
        numbers: dict[tuple[int, Any], int] = {}
        next_left = [numbers.setdefault(pair, len(numbers)) for pair in zip(left, column, strict=True)]
        tally = Counter(next_left)
        for candidate in (candidate for candidate in candidates if id(candidate) not in used):
            next_right = [numbers.get(pair, -1) for pair in zip(right, candidate, strict=True)]
            if Counter(next_right) == tally:
                yield used | {id(candidate)}, next_left, next_right

    start = [0] * len(wanted[0])
    stack = [extensions(frozenset(), start, start)]
    for _ in range(MAX_STEPS):
        if not stack:
            return False
        if (state := next(stack[-1], None)) is None:
            stack.pop()
        elif len(state[0]) == len(order):
            return True
        else:
            stack.append(extensions(*state))
    raise TooAmbiguous


def _aligned(wanted: list[Column], given: list[Column]) -> list[Column]:
    """The given columns in the order that most resembles the wanted ones, only to show differing rows."""
    left = [(column, set(column)) for column in given]
    aligned = []
    for values in map(set, wanted):
        aligned.append(left.pop(max(range(len(left)), key=lambda index: len(values & left[index][1])))[0])
    return aligned


def _examples(heading: str, rows: Counter[tuple[Any, ...]]) -> str:
    if not rows:
        return ""
    shown = [", ".join("NULL" if cell is None else repr(cell) for cell in row) for row in list(rows)[:3]]
    more = f" and {rest:,} more" if (rest := rows.total() - len(shown)) else ""
    return f" {heading}: {', '.join(f'({clip(row, 100)})' for row in shown)}{more}."
