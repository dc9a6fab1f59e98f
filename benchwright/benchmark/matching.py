"""Which case a workbook's row is, when it has no id."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from benchwright.benchmark.editing import Editor
from benchwright.benchmark.edits import RowState
from benchwright.benchmark.returned import SheetRow
from benchwright.benchmark.sheet import BLANK, hashed
from benchwright.errors import UserError
from benchwright.text import as_text

_MOST_COMPARISONS = 100_000


def identify(rows: Sequence[SheetRow], known: Mapping[str, RowState], added: Sequence[str], editor: Editor) -> None:
    """Gives each row without an id that of a known case which no other row has, if it is the same case.

    That takes the same inputs. A row that this workbook `added` shows no id, so it is followed further.
    """
    inputs, references = ([key for key in editor.keys if editor.keys[key] == role] for role in ("input", "reference"))

    def unmatched(ids: Sequence[str]) -> tuple[list[SheetRow], list[str]]:
        claimed = {row.case_id for row in rows}
        return [row for row in rows if not row.case_id], [case_id for case_id in ids if case_id not in claimed]

    for keys, ids in ((list(editor.keys), list(known)), (inputs, list(known)), (references, added)):
        nameless, free = unmatched(ids)
        waiting: dict[tuple[str, ...], deque[str]] = defaultdict(deque)
        for case_id in free:
            waiting[tuple(known[case_id].cells.get(key, BLANK) for key in keys)].append(case_id)
        for row in nameless:
            hashes = tuple(hash_as_read(editor, "", key, row.cells.get(key)) for key in keys)
            if set(hashes) - {BLANK} and waiting[hashes]:
                row.case_id = waiting[hashes].popleft()

    def wording(cells: Mapping[str, Any]) -> str:
        return " ".join(as_text(cells.get(key)) for key in inputs)[:300]

    nameless, free = unmatched(added)
    by_wording = {wording(values): case_id for case_id in free if (values := editor.row(case_id))}
    for row in nameless if len(nameless) * len(free) <= _MOST_COMPARISONS else ():
        for close in get_close_matches(wording(row.cells), by_wording, n=1, cutoff=0.7):
            row.case_id = by_wording.pop(close)


def hash_as_read(editor: Editor, case_id: str, key: str, cell: Any) -> str:
    """Of the value that the cell stands for, so that it can be compared with the benchmark's."""
    try:
        return hashed(editor.value(key, cell, (editor.row(case_id) or {}).get(key)))
    except UserError:  # It is reported if the cell comes to be recorded.
        return hashed(cell)
