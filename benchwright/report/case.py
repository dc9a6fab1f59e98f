"""One case of a run, whole: its keys, outputs, reasons and trace."""

from dataclasses import asdict
from typing import Any

from benchwright.errors import UserError, nearest
from benchwright.models.calls import Span
from benchwright.report.screen import Screen
from benchwright.report.wording import standing
from benchwright.results import Attempt, trace_id
from benchwright.store.stored_run import StoredRun
from benchwright.text import as_text, count, nfc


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
                "results": {name: asdict(result) for name, result in attempt.results.items()},
                "trace_id": trace_id(run_id, case.id, attempt.repetition),
                "trace": attempt.trace,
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
        results = [
            (name, f"{standing(result.status, result.score)} {result.reason}")
            for name, result in attempt.results.items()
        ]
        _section(screen, f"Results{suffix}", results)
        if attempt.trace:
            screen.line(f"\nTrace {trace_id(run_id, case.id, attempt.repetition)}", "bold")
        for span in attempt.trace:
            _print_span(screen, span)


def _section(screen: Screen, heading: str, lines: list[tuple[str, str]]) -> None:
    if lines:
        screen.line(f"\n{heading}", "bold")
        screen.labelled(lines, indent=2)


def _print_span(screen: Screen, span: Span) -> None:
    facts = [span["name"], "from the cache" if span.get("cached") else f"{span.get('seconds', 0):g} s"]
    if tokens := span.get("tokens"):
        facts.append(count(tokens, "token"))
    if usd := span.get("usd"):
        facts.append(f"${usd:.6f}")
    if throttled := span.get("throttled"):
        facts.append(f"throttled {count(throttled, 'time')}")
    screen.line(f"  {span['step']}: {', '.join(facts)}")
    request = span.get("request") or {}
    parts = (
        [(str(message.get("role")), message.get("content")) for message in request]
        if isinstance(request, list)
        else request.items()
    )
    rest = [(name, value) for name, value in span.items() if name in ("reply", "finish_reason", "printed", "error")]
    screen.labelled((name, as_text(value)) for name, value in [*parts, *rest] if value is not None)
