"""How one result differs from another."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from benchwright.criteria.sql.mapping import Column, TooAmbiguous, can_be_mapped
from benchwright.criteria.sql.numbers import equated
from benchwright.criteria.sql.query import Rows
from benchwright.results import KeptRows, KeptTable
from benchwright.text import clip, count

KEPT_ROWS, KEPT_OF_A_MATCH, KEPT_CELL = 100, 10, 300
SAMPLED_ROWS = 200


@dataclass
class Difference:
    reason: str
    """It holds no cell, since cells may have to expire."""
    note: str = ""
    missing: list[int] = field(default_factory=list)
    """The places of the expected rows that the other result lacks."""
    unexpected: list[int] = field(default_factory=list)


def difference(expected: Rows, actual: Rows, *, ordered: bool = False, digits: int | None = None) -> Difference | None:
    """None if they match. Raises TooAmbiguous."""
    same_width = len(actual.columns) == len(expected.columns)
    same_size = same_width and len(actual.rows) == len(expected.rows)
    if same_size and (expected.rows == actual.rows or (not ordered and Counter(expected.rows) == Counter(actual.rows))):
        return None
    wanted, given = (list(zip(*side.rows, strict=True)) or [()] * len(side.columns) for side in (expected, actual))
    if same_size and not ordered:
        with suppress(TooAmbiguous):
            if can_be_mapped(wanted, given):  # Cells that are equal as they stand spare the work of equating them.
                return None
    columns = equated([*wanted, *given], digits)
    wanted, given = columns[: len(wanted)], columns[len(wanted) :]
    if same_size and ordered and Counter(wanted) == Counter(given):
        return None
    if same_size and can_be_mapped(wanted, given):
        return Difference("It returns the expected rows in another order.") if ordered else None

    pairs = _aligned(wanted, given, expected.columns, actual.columns)
    left = list(zip(*(wanted[one] for one in pairs), strict=True))
    right = list(zip(*(given[other] for other in pairs.values()), strict=True))
    found = Difference("", "", _lacking(left, right), _lacking(right, left))
    missing = [[expected.rows[row][one] for one in pairs] for row in found.missing[:3]]
    unexpected = [[actual.rows[row][other] for other in pairs.values()] for row in found.unexpected[:3]]
    found.reason = _reason(expected, actual, pairs, found)
    found.note = _examples("Missing", missing, len(found.missing))
    found.note = f"{found.note} {_examples('Unexpected', unexpected, len(found.unexpected))}".strip()
    if same_size and len(missing) == 1:
        cells = zip(pairs, left[found.missing[0]], right[found.unexpected[0]], strict=True)
        if len(names := [expected.columns[one] for one, want, got in cells if want != got]) == 1:
            found.reason = f"One cell differs, in the column {clip(names[0], 80)}."
    return found


def kept_rows(expected: Rows | None, actual: Rows | None, found: Difference | None) -> KeptRows:
    most, found = KEPT_ROWS if found else KEPT_OF_A_MATCH, found or Difference("")
    return KeptRows(
        found.note,
        _kept(expected, found.missing, most) if expected else None,
        _kept(actual, found.unexpected, most) if actual else None,
    )


def _reason(expected: Rows, actual: Rows, pairs: dict[int, int], found: Difference) -> str:
    sentences = []
    if lacked := [name for at, name in enumerate(expected.columns) if at not in pairs]:
        sentences.append(f"It lacks {count(len(lacked), 'column')}: {clip(', '.join(lacked), 200)}.")
    if extra := [name for at, name in enumerate(actual.columns) if at not in pairs.values()]:
        sentences.append(f"It returns {count(len(extra), 'extra column')}: {clip(', '.join(extra), 200)}.")
    sizes = [count(len(found.missing), "missing row"), count(len(found.unexpected), "extra row")]
    how = " and ".join(size for size in sizes if not size.startswith("0"))
    if len(actual.rows) != len(expected.rows):
        sentences.append(f"It returns {count(len(actual.rows), 'row')}, not {len(expected.rows):,}: {how}.")
    else:
        sentences.append(f"The rows differ: {how}." if how else "The other columns agree.")
    return " ".join(sentences)


def _aligned(wanted: list[Column], given: list[Column], names: list[str], other_names: list[str]) -> dict[int, int]:
    """Pairs the columns that most resemble each other, only to say what differs."""
    samples = [set(column[:: 1 + len(column) // SAMPLED_ROWS]) for column in wanted]
    shared = [[len(sample & values) for sample in samples] for values in map(set, given)]

    def unlikeness(pair: tuple[int, int]) -> tuple[int, bool, int]:
        one, other = pair
        return -shared[other][one], names[one].casefold() != other_names[other].casefold(), abs(one - other)

    pairs: dict[int, int] = {}
    for one, other in sorted(((a, b) for a in range(len(wanted)) for b in range(len(given))), key=unlikeness):
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    return dict(sorted(pairs.items()))


def _lacking(rows: list[Column], others: list[Column]) -> list[int]:
    unused, lacking = Counter(others), []
    for at, row in enumerate(rows):
        if unused.get(row):
            unused[row] -= 1
        else:
            lacking.append(at)
    return lacking


def _examples(heading: str, rows: list[list[Any]], total: int) -> str:
    if not rows:
        return ""
    shown = (f"({clip(', '.join(map(_spelled, row)), 100)})" for row in rows)
    return f"{heading}: {', '.join(shown)}{f' and {total - len(rows):,} more' * (total > len(rows))}."


def _spelled(cell: Any) -> str:
    return "NULL" if cell is None else repr(cell[:100]) if isinstance(cell, str | bytes) else str(cell)


def _kept(result: Rows, differing: list[int], most: int) -> KeptTable:
    places = list(dict.fromkeys([*differing[:most], *range(min(len(result.rows), 2 * most))]))[:most]
    rows = [[_plain(cell) for cell in result.rows[place]] for place in places]
    return KeptTable(columns=result.columns, rows=rows, differing=min(most, len(differing)), total=len(result.rows))


def _plain(cell: Any) -> Any:
    """As JSON can hold it."""
    if cell is None or isinstance(cell, int) or (isinstance(cell, float) and abs(cell) != float("inf")):
        return cell
    return clip(str(cell[: KEPT_CELL + 1] if isinstance(cell, bytes) else cell), KEPT_CELL)
