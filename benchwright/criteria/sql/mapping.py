"""Whether two results hold the same rows, as multisets, under one mapping of columns."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

MAX_STEPS = 20_000
"""Columns are tried only against those with the same values, so only a contrived result comes near this."""

Column = tuple[Any, ...]


class TooAmbiguous(Exception):
    pass


def can_be_mapped(wanted: list[Column], given: list[Column]) -> bool:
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
