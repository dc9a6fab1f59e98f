"""Which case is which, and which belong together. Edits and stored runs refer to these names: never change a recipe."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from benchwright.benchmark.case import Role
from benchwright.text import digest

Columns = Mapping[str, Sequence[Any]]


def case_ids(given: Sequence[str | None], keys: Mapping[str, Role], columns: Columns) -> list[str]:
    """The given ids, and for the other rows ones that depend on what they hold, never on where they stand."""

    def name(at: int, of: Iterable[str]) -> str | None:
        # Blanks and spacing are left out, so that neither one more empty key nor a tidied cell renames a case.
        filled = {key: _respaced(value) for key in of if (value := columns[key][at]) is not None}
        return "c" + digest(filled, 12) if filled else None  # The letter keeps Excel from reading it as a number.

    def whole(at: int) -> str:
        return name(at, keys) or "blank"

    inputs = [key for key, role in keys.items() if role == "input"]
    with_references = [key for key, role in keys.items() if role != "metadata"]
    ids = [case_id or name(at, inputs) or whole(at) for at, case_id in enumerate(given)]
    times = Counter(ids)
    tied = [at for at, case_id in enumerate(ids) if times[case_id] > 1 and given[at] is None]
    taken = set(ids).difference(ids[at] for at in tied).union(given)
    copies: Counter[str] = Counter()
    for at in sorted(tied, key=lambda at: digest({key: columns[key][at] for key in keys})):
        ids[at] = stem = (name(at, with_references) if name(at, inputs) else None) or whole(at)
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
