"""One case of a run, whole: its keys, outputs, reasons and trace."""

from dataclasses import asdict
from typing import Any

from rich.cells import cell_len, set_cell_size

from benchwright.errors import UserError, nearest
from benchwright.evaluation.trace_tree import trace_tree
from benchwright.report.details import print_details
from benchwright.report.screen import Screen
from benchwright.report.trace import print_tree
from benchwright.report.wording import standing
from benchwright.results import Attempt, trace_id
from benchwright.store.stored_run import StoredRun
from benchwright.text import as_text, nfc


def find_case(stored: StoredRun, case_id: str) -> list[Attempt]:
    if attempts := list(stored.attempts([nfc(case_id)])):
        return attempts
    raise UserError(f'run {stored.run.id} has no case "{case_id}". {nearest(case_id, stored.scores.case_ids)}')


def case_data(run_id: str, attempts: list[Attempt]) -> dict[str, Any]:
    case = attempts[0].case
    return {
        "run": run_id,
        "case_id": case.id,
        "input": case.inputs,
        "reference": case.references,
        "metadata": case.metadata,
        "repetitions": [
            {
                "repetition": attempt.repetition,
                "outputs": attempt.outputs,
                "results": {
                    name: asdict(result) | {"full_reason": result.full_reason}
                    for name, result in attempt.results.items()
                },
                "trace_id": trace_id(run_id, case.id, attempt.repetition),
                "trace": attempt.trace,
                "tree": trace_tree(run_id, attempt),
            }
            for attempt in attempts
        ],
    }


def print_case(screen: Screen, run_id: str, attempts: list[Attempt]) -> None:
    case = attempts[0].case
    screen.line(f"Case {case.id} of run {run_id}", "bold")
    for role, values in (("Input", case.inputs), ("Reference", case.references), ("Metadata", case.metadata)):
        _section(screen, role, [(key, as_text(value)) for key, value in values.items()])
    for attempt in attempts:
        suffix = f", repetition {attempt.repetition}" if len(attempts) > 1 else ""
        _section(screen, f"Output{suffix}", [(name, as_text(value)) for name, value in (attempt.outputs or {}).items()])
        if attempt.results:
            screen.line(f"\nResults{suffix}", "bold")
        width = max(map(cell_len, attempt.results), default=0)
        for name, result in attempt.results.items():
            verdict = f"{standing(result.status, result.score)} {result.full_reason}"
            screen.labelled([(set_cell_size(name, width), verdict)], indent=2)
            print_details(screen, result)
        screen.line(f"\nTrace {trace_id(run_id, case.id, attempt.repetition)}", "bold")
        print_tree(screen, trace_tree(run_id, attempt))


def _section(screen: Screen, heading: str, lines: list[tuple[str, str]]) -> None:
    if lines:
        screen.line(f"\n{heading}", "bold")
        screen.labelled(lines, indent=2)
