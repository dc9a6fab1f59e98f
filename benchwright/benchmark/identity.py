"""Which case is which, and which belong together. Edits and stored runs refer to these names: never change a recipe."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from benchwright.benchmark.case import Role
from benchwright.text import digest

Columns = Mapping[str, Sequence[Any]]


def case_ids(given: Sequence[str | None], keys: Mapping[str, Role], columns: Columns) -> list[str]:
    """The given ids, and for the other rows ones that depend on what they hold, never on where they stand."""

    def name(at: int, of: Iterable[str], *tie: str | int) -> str | None:
        # Blanks and spacing are left out, so that neither one more empty key nor a tidied cell renames a case.
        filled = {key: _respaced(value) for key in of if (value := columns[key][at]) is not None}
        # The letter keeps Excel from reading it as a number.
        return "c" + digest([filled, *tie] if tie else filled, 12) if filled or tie else None

    def as_typed(at: int) -> str:
        return digest({key: value for key in keys if (value := columns[key][at]) is not None})

    def tied() -> list[tuple[int, int]]:
        times = Counter(ids)
        return [(at, times[case_id]) for at, case_id in enumerate(ids) if times[case_id] > 1 and given[at] is None]

    inputs = [key for key, role in keys.items() if role == "input"]
    with_references = [key for key, role in keys.items() if role != "metadata"]
    ids = [case_id or name(at, inputs) or name(at, keys) or "blank" for at, case_id in enumerate(given)]
    if not (rest := tied()):
        return ids
    # No row keeps an id that it shared. So when a tie forms or ends, an edit loses its case and never finds another's.
    for at, _ in rest:
        ids[at] = str(name(at, with_references, "references"))
    for at, _ in tied():
        ids[at] = str(name(at, (), as_typed(at)))
    taken = set(ids)
    copies: Counter[str] = Counter()
    for at, times in tied():
        ids[at] = stem = str(name(at, (), as_typed(at), times))
        while ids[at] in taken:
            copies[stem] += 1
            ids[at] = f"{stem}-{copies[stem] + 1}"
        taken.add(ids[at])
    return ids


def groups(ids: Sequence[str], by: Sequence[Sequence[Any]]) -> list[str]:
    """A name shared by the cases whose values in the columns `by` are equal. A case with a blank there stands alone."""
    if not by:
        return list(ids)
    return [
        case_id if None in values else "g" + digest([_respaced(value) for value in values])
        for case_id, *values in zip(ids, *by, strict=True)
    ]


def _respaced(value: Any) -> Any:
    return " ".join(value.split()) if isinstance(value, str) else value
