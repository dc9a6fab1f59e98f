"""A run as a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchwright.errors import UserError
from benchwright.report.wording import whole
from benchwright.results import trace_id
from benchwright.store.stored_run import StoredRun
from benchwright.tables.files import replacing
from benchwright.tables.write import write_table

COLUMNS = ["case_id", "repetition", "criterion", "status", "score", "label", "reason", "trace_id"]
CONTEXT = ["input", "reference", "output"]
XLSX_CELL_UNITS = 32_000
"""Excel holds 32,767 UTF-16 units in a cell."""


def export_run(stored: StoredRun, path: Path) -> None:
    if path.suffix.lower() != ".parquet":
        write_table(path, COLUMNS + CONTEXT, _rows(stored, fit=path.suffix.lower() == ".xlsx"))
        return
    if not stored.run.finished_at:
        raise UserError(f"run {stored.run.id} has not come to its end, so it has no run file. Resume it first.")
    with replacing(path) as temporary, temporary.open("wb") as file:
        stored.write(file)


def _rows(stored: StoredRun, *, fit: bool) -> Iterator[list[Any]]:
    for attempt in stored.attempts():
        case = attempt.case
        trace = trace_id(stored.run.id, case.id, attempt.repetition)
        inputs, references = whole(case.inputs), whole(case.references)
        for name, result in attempt.results.items():
            texts = [
                result.full_reason,
                inputs,
                references,
                whole(stored.run.definitions[name].read_from(attempt.outputs)),
            ]
            reason, *context = map(_fitted, texts) if fit else texts
            yield [
                case.id,
                attempt.repetition,
                name,
                result.status,
                result.score,
                result.label,
                reason,
                trace,
                *context,
            ]


def _fitted(text: str) -> str:
    if len(units := text.encode("utf-16-le")) <= 2 * XLSX_CELL_UNITS:
        return text
    return (
        units[: 2 * XLSX_CELL_UNITS].decode("utf-16-le", "ignore")
        + " [Cut to fit Excel. A csv or jsonl export is whole.]"
    )
