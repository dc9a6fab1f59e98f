"""Where a cell came from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from benchwright.tables.table import place_of

CellOrigin = dict[str, Any]
"""By its `kind`: a `file` with sheet and row, a `step` with draft and model, or an `edit` with by and at."""

WHOLE_ROW = ""
"""Stands in place of a key, for the cells of a row that have no origin of their own."""


class RowOrigin(NamedTuple):
    """All None for a row that no file holds."""

    file: str | None
    sheet: str | None
    row: int | None


def origin_of(key: str, row: RowOrigin, cells: Mapping[str, CellOrigin] | None) -> CellOrigin:
    return (cells or {}).get(key) or (cells or {}).get(WHOLE_ROW) or {"kind": "file", **row._asdict()}


def in_words(origin: CellOrigin) -> str:
    if origin["kind"] == "file":
        return f"{place_of(origin['file'], origin['sheet'])}, row {origin['row']}"
    if origin["kind"] == "edit":
        return f"edited by {origin['by']} on {origin['at'][:10]}"
    return ", ".join(f"{part} {origin[part]}" for part in ("step", "draft", "model", "from") if origin.get(part))
