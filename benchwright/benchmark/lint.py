"""What is legal in a benchmark but seldom meant."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from benchwright.benchmark.case import Role
from benchwright.benchmark.identity import Columns
from benchwright.text import as_text, count

_SHOWN = 3


def find_warnings(ids: Sequence[str], keys: Mapping[str, Role], columns: Columns) -> list[str]:
    def texts(role: Role) -> list[Iterator[str]]:
        return [map(str.strip, map(as_text, columns[key])) for key in keys if keys[key] == role]

    references = [columns[key] for key in keys if keys[key] == "reference"]
    first: dict[tuple[str, ...], int] = {}
    shared: dict[int, list[int]] = defaultdict(list)
    empty = []
    for at, inputs in enumerate(zip(*texts("input"), strict=True)):
        if not any(inputs):
            empty.append(ids[at])
        elif (earlier := first.setdefault(inputs, at)) != at:
            shared[earlier].append(at)

    duplicates, conflicts = [], []
    for earlier, later in shared.items():
        by_answer: dict[tuple[str, ...], str] = {}
        for at in (earlier, *later):
            answer = tuple(as_text(column[at]).strip() for column in references)
            if by_answer.setdefault(answer, ids[at]) != ids[at]:
                duplicates.append(f"{ids[at]} = {by_answer[answer]}")
        if any(len(set(answers) - {""}) > 1 for answers in zip(*by_answer, strict=True)):
            conflicts.append(" / ".join(list(by_answer.values())[:_SHOWN]))

    found = [
        (duplicates, count(len(duplicates), "duplicate case")),
        (conflicts, count(len(conflicts), "input") + " with conflicting references"),
        (empty, count(len(empty), "case") + " with empty inputs"),
    ]
    return [
        f"{what}: {', '.join(cases[:_SHOWN])}{', …' if len(cases) > _SHOWN else ''}" for cases, what in found if cases
    ]
