"""A cell into the value that a case holds."""

import json
import re
from typing import Any

from benchwright.tables.cells import Cell, ErrorCell, UncomputedCell
from benchwright.text import clip, nfc

LIST_KEYS = frozenset({"history", "retrieved_context", "reference_context", "expected_tools"})

# `["a",` and `[a, b]` were meant as lists. `[공지] 금리 인상` and `[1] Kim, 2020` were not.
_MEANT_AS_JSON = re.compile(r"""\s*(\[\s*[{"'“‘]|\{\s*["'“‘]|\[[^\]]*,[^\]]*\]\s*$|\[\s*\w+\s*\]\s*$)""", re.ASCII)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def to_value(cell: Cell, *, is_list: bool, refuse_errors: bool) -> Any:
    """Raises ValueError, with what is wrong and what to do, for a cell that would make a wrong case."""
    if refuse_errors and isinstance(cell, UncomputedCell):
        raise ValueError(f"the formula {clip(cell, 40)} has no stored value. Open the file in Excel and save it.")
    if refuse_errors and isinstance(cell, ErrorCell):
        raise ValueError(f"the cell shows the error {cell}. Correct it, or clear it.")
    try:
        return _composed(_as_list(cell) if is_list and cell is not None else cell)
    except RecursionError:
        raise ValueError("the value is nested too deeply. Flatten it.") from None


def _as_list(cell: Any) -> list[Any]:
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        try:
            cell = json.loads(cell.strip(), strict=False)  # People break lines within a cell's strings.
        except json.JSONDecodeError as error:
            if _MEANT_AS_JSON.match(cell):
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
