"""Whether two results hold the same rows, as multisets, under one mapping of columns."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

MAX_TRIES, MAX_CELLS = 200_000, 50_000_000
"""How many pairs of columns are tried, and how many cells read for that. Only a contrived result comes near."""

Column = tuple[Any, ...]
Classes = list[int]
"""A number for each row. Rows can be paired only if their numbers are equal."""


class TooAmbiguous(Exception):
    pass


def can_be_mapped(wanted: list[Column], given: list[Column]) -> bool:
    """Maps one column at a time while the rows agree, and only until the rows are told apart."""
    rows, other_rows = list(zip(*wanted, strict=True)), list(zip(*given, strict=True))
    distinct = Counter(rows)
    if distinct == Counter(other_rows):
        return True
    # A row holds the same values in any order of columns, which by itself tells most rows apart.
    left, right = ([hash(frozenset(row)) for row in side] for side in (rows, other_rows))
    if Counter(left) != Counter(right):
        return False
    if len(set(left)) == len(distinct):
        return _same_columns(rows, left, other_rows, right)
    search = _Search(wanted, given)
    stack = [search.extensions(frozenset(), left, right)]
    while stack:
        if (state := next(stack[-1], None)) is None:
            stack.pop()
        elif len(set(state[1])) < len(distinct):
            stack.append(search.extensions(*state))
        else:
            search.spend(len(wanted))
            if _same_columns(rows, state[1], other_rows, state[2]):
                return True
    return False


def _same_columns(rows: list[Column], left: Classes, other_rows: list[Column], right: Classes) -> bool:
    """Once each class holds only equal rows, the classes put both results in one order."""

    def columns(rows: list[Column], classes: Classes) -> Counter[Column]:
        return Counter(zip(*(rows[at] for at in sorted(range(len(rows)), key=classes.__getitem__)), strict=True))

    return columns(rows, left) == columns(other_rows, right)


class _Search:
    def __init__(self, wanted: list[Column], given: list[Column]) -> None:
        # Identical columns are interchangeable, so each is mapped once, to one with as many copies and the same values.
        alike: dict[Any, list[Column]] = defaultdict(list)
        for column, copies in Counter(given).items():
            alike[copies, frozenset(Counter(column).items())].append(column)
        options = [(one, alike[copies, frozenset(Counter(one).items())]) for one, copies in Counter(wanted).items()]
        self._order = sorted(options, key=lambda option: len(option[1]))
        self._tries_left = min(MAX_TRIES, max(4 * len(wanted), MAX_CELLS // len(wanted[0])))

    def spend(self, tries: int) -> None:
        self._tries_left -= tries
        if self._tries_left < 0:
            raise TooAmbiguous

    def extensions(
        self, used: frozenset[int], left: Classes, right: Classes
    ) -> Iterator[tuple[frozenset[int], Classes, Classes]]:
        """Each way to map the next column, with the finer classes that it makes."""
        column, candidates = self._order[len(used)]
        numbers: dict[tuple[int, Any], int] = {}
        next_left = [numbers.setdefault(pair, len(numbers)) for pair in zip(left, column, strict=True)]
        tally = Counter(next_left)
        for candidate in (candidate for candidate in candidates if id(candidate) not in used):
            if all(pair in numbers for pair in zip(right, candidate, strict=True)):
                next_right = [numbers[pair] for pair in zip(right, candidate, strict=True)]
                if Counter(next_right) == tally:
                    yield used | {id(candidate)}, next_left, next_right
            self.spend(1)
