"""A cell into the value that a case holds."""

import json
import re
from typing import Any

from benchwright.tables.cells import Cell, ErrorCell, UncomputedCell
from benchwright.text import clip, digest, nfc

LIST_KEYS = frozenset({"history", "retrieved_context", "reference_context", "expected_tools"})

# `["a",` and `['a']` were meant as lists. `[FAQ]`, `[제3조, 제4조]` and `[1] Kim, 2020` were not.
MEANT_AS_JSON = re.compile(r"""\s*(\[\s*[{"'“‘]|\{\s*["'“‘])""")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def to_value(cell: Cell, *, is_list: bool, refuse_errors: bool, key: str = "") -> Any:
    """Raises ValueError, with what is wrong and what to do, for a cell that would make a wrong case."""
    if refuse_errors and isinstance(cell, UncomputedCell):
        raise ValueError(f"the formula {clip(cell, 40)} has no stored value. Open the file in Excel and save it.")
    if refuse_errors and isinstance(cell, ErrorCell):
        raise ValueError(f"the cell shows the error {cell}. Correct it, or clear it.")
    try:
        return _composed(_as_list(cell, key) if is_list and cell is not None else cell)
    except RecursionError:
        raise ValueError("the value is nested too deeply. Flatten it.") from None


def differ(one: Any, other: Any) -> bool:
    """As versions tell values apart. To Python, `[1]` equals `[true]`."""
    if one is None or isinstance(one, str):
        return bool(one != other)
    return digest(one) != digest(other)


def _as_list(cell: Any, key: str) -> list[Any]:
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        try:
            cell = json.loads(cell.strip(), strict=False)  # People break lines within a cell's strings.
        except json.JSONDecodeError as error:
            # No tool has a bracket in its name, so there `[search, book]` was meant as a list too.
            if MEANT_AS_JSON.match(cell) or (key == "expected_tools" and cell.rstrip().endswith("]")):
                raise ValueError(
                    f"{clip(cell, 40)!r} is not valid JSON ({error.msg}, character {error.pos + 1}). "
                    'Write a list as ["first", "second"], with straight double quotes.'
                ) from None
    return cell if isinstance(cell, list) else [cell]


def _composed(value: Any) -> Any:
    if isinstance(value, str):
        if not value.isascii() and _HALF_CHARACTER.search(value):
            raise ValueError("the text holds half of a character, such as a cut emoji (\\ud83d). Remove it.")
        return nfc(value if type(value) is str else str(value))
    if isinstance(value, list):
        return list(map(_composed, value))
    if isinstance(value, dict):
        return {_composed(key): _composed(item) for key, item in value.items()}
    return value
