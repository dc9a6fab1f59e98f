"""A run as a file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchwright.analysis.outcome import Outcome, recall_outcome
from benchwright.analysis.summary import with_summary
from benchwright.errors import UserError
from benchwright.report.junit import write_junit
from benchwright.report.markdown import summary
from benchwright.results import trace_id
from benchwright.review.sheet import spare_a_filled_sheet
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.tables.files import check_place, replacing
from benchwright.tables.formats import MODULES
from benchwright.tables.limits import EXCEL_ROWS, fitted_to_excel
from benchwright.tables.write import write_table
from benchwright.text import whole

COLUMNS = ["case_id", "repetition", "criterion", "status", "score", "label", "reason", "trace_id"]
CONTEXT = ["input", "reference", "output", "reviewed_by", "reviewed_at", "automatic_score"]
SUMMARIES = (".md", ".xml")


def export_run(stored: StoredRun, path: Path, store: Store) -> None:
    if path.suffix.lower() not in (kinds := [*MODULES, *SUMMARIES]):
        raise UserError(f"{path.name} is not a supported type of file. Use one of: {', '.join(kinds)}, .html.")
    if path.suffix.lower() in SUMMARIES:
        export_summary(recall_outcome(stored, store), [stored], path)
    elif path.suffix.lower() != ".parquet":
        results = stored.run.cases * stored.run.repetitions * len(stored.run.definitions)
        if path.suffix.lower() == ".xlsx" and results >= EXCEL_ROWS:
            raise UserError(f"the run has {results:,} results, more than xlsx has rows. Write csv, jsonl or parquet.")
        if path.suffix.lower() != ".jsonl":  # Nobody fills that in, and it would be read whole.
            spare_a_filled_sheet(path)
        write_table(path, COLUMNS + CONTEXT, _rows(stored, fit=path.suffix.lower() == ".xlsx"))
    elif not stored.run.finished_at:
        raise UserError(f"run {stored.run.id} has not come to its end, so it has no run file. Resume it first.")
    else:
        stored.run = with_summary(stored)
        with replacing(path) as temporary, temporary.open("wb") as file:
            stored.write(file)


def check_summary(path: Path) -> None:
    """Lets a command fail before its work rather than after it."""
    if path.suffix.lower() not in SUMMARIES:
        raise UserError(f"--summary: {path.name} must end in .md for Markdown, or in .xml for JUnit.")
    check_place(path)


def export_summary(outcome: Outcome, runs: Sequence[StoredRun], path: Path) -> None:
    if path.suffix.lower() == ".xml":
        write_junit(path, runs, outcome.gates)
    else:
        with replacing(path) as temporary:
            temporary.write_text(summary(outcome), encoding="utf-8")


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
            reason, *context = map(fitted_to_excel, texts) if fit else texts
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
                *((review.by, review.at, review.score) if (review := result.review) else (None, None, result.score)),
            ]
