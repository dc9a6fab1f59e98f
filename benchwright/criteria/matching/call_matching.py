"""Pairing the tool calls that were expected with those that were made, one to one."""

from bisect import bisect_left
from collections import defaultdict
from typing import Any, Literal

from benchwright.conversation import ToolCall
from benchwright.text import nfc

Arguments = Literal["exact", "subset", "ignore"]
Pairs = dict[int, int]
"""For the place of an expected call, that of the call which meets it."""


def candidates(expected: list[ToolCall], made: list[ToolCall], arguments: Arguments) -> list[list[int]]:
    """For each expected call, the places of the calls that would meet it, in ascending order."""
    by_name: dict[str, list[int]] = defaultdict(list)
    by_fact: dict[Any, set[int]] = defaultdict(set)
    for at, call in enumerate(made):
        by_name[call.name].append(at)
        for fact in _facts(call, arguments):
            by_fact[fact].add(at)
    found = []
    for call in expected:
        having = sorted((by_fact[fact] for fact in _facts(call, arguments)), key=len)
        found.append(sorted(set.intersection(*having)) if having and call.arguments is not None else by_name[call.name])
    return found


def in_any_order(fitting: list[list[int]]) -> Pairs:
    """A maximum matching: taking the first call that fits could use up the only one that fits another."""
    taken: dict[int, int] = {}
    hopeless: set[int] = set()  # Calls from which a search found no free one. No later search would either.
    for wanted in sorted(range(len(fitting)), key=lambda wanted: len(fitting[wanted])):
        reached: dict[int, tuple[int, int | None]] = {}
        queue: list[tuple[int, int | None]] = [(wanted, None)]
        for step in queue:
            fresh = [at for at in fitting[step[0]] if at not in reached and at not in hopeless]
            reached |= dict.fromkeys(fresh, step)
            if (free := next((at for at in fresh if at not in taken), None)) is not None:
                break
            queue += [(taken[at], at) for at in fresh]
        else:
            hopeless.update(reached)
        while free is not None:
            taken[free], free = reached[free]
    return {wanted: at for at, wanted in taken.items()}


def in_order(fitting: list[list[int]]) -> Pairs:
    """The longest common subsequence, by Hunt and Szymanski's method."""
    ends: list[int] = []
    chains: list[tuple[int, int, Any]] = []
    for wanted, places in enumerate(fitting):
        for at in reversed(places):
            length = bisect_left(ends, at)
            if length == len(ends) or at < ends[length]:
                ends[length : length + 1] = [at]
                chains[length : length + 1] = [(wanted, at, chains[length - 1] if length else None)]
    pairs, chain = {}, chains[-1] if chains else None
    while chain:
        wanted, at, chain = chain
        pairs[wanted] = at
    return pairs


def frozen(value: Any) -> Any:
    """Equal for equal JSON: 1 is 1.0, but neither true nor "1". The order of fields does not matter."""
    if isinstance(value, dict):
        return frozenset((nfc(name), frozen(item)) for name, item in value.items())
    if isinstance(value, list):
        return tuple(map(frozen, value))
    if isinstance(value, bool):
        return (bool, value)
    return nfc(value) if isinstance(value, str) else value


def _facts(call: ToolCall, arguments: Arguments) -> list[Any]:
    """What another call must share with this one to meet it."""
    given = {} if call.arguments is None else call.arguments
    if arguments == "subset" and isinstance(given, dict):
        return [(call.name, path, value) for path, value in _leaves(given, ())]
    return [] if arguments == "ignore" else [(call.name, frozen(given))]


def _leaves(fields: dict[str, Any], path: tuple[str, ...]) -> list[tuple[tuple[str, ...], Any]]:
    leaves: list[tuple[tuple[str, ...], Any]] = []
    for name, value in fields.items():
        place = (*path, nfc(name))
        leaves += [(place, dict), *_leaves(value, place)] if isinstance(value, dict) else [(place, frozen(value))]
    return leaves
