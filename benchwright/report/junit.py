"""Gates and results as JUnit XML, for a CI system to show."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from benchwright.analysis.gates import GateResult
from benchwright.report.wording import brief, gate_name, standing
from benchwright.results import Attempt
from benchwright.store.scores import ERROR, PENDING, SCORED, SKIPPED
from benchwright.store.stored_run import StoredRun
from benchwright.tables.files import replacing

PASSING = 0.5
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(path: Path, runs: Sequence[StoredRun], gates: Sequence[GateResult]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="benchwright">\n')
        for stored in runs:
            own = [gate for gate in gates if gate.run == stored.run.id]
            lines = (line for part in (_gates(stored, own), _results(stored)) for line in part)
            file.writelines(_NOT_IN_XML.sub("\ufffd", line) + "\n" for line in lines)
        file.write("</testsuites>\n")


def _gates(stored: StoredRun, gates: list[GateResult]) -> Iterator[str]:
    """An undecided gate is an error, since the command did not pass either."""
    if gates:
        name, outcomes = f"{stored.run.pipeline}.{stored.run.target}.gates", [gate.outcome for gate in gates]
        yield _suite(name, len(gates), outcomes.count("fails"), outcomes.count("undecided"), 0)
        for gate in gates:
            kind = {"fails": "failure", "undecided": "error"}.get(gate.outcome)
            yield _case(name, gate_name(gate), kind, gate.message, "")
        yield "</testsuite>"


def _results(stored: StoredRun) -> Iterator[str]:
    name, status = f"{stored.run.pipeline}.{stored.run.target}", stored.scores.status
    failures = ((status == SCORED) & (stored.scores.score < PASSING)).sum()
    yield _suite(name, status.size, failures, (status == ERROR).sum(), np.isin(status, (PENDING, SKIPPED)).sum())
    for attempt in stored.attempts():
        case_id = attempt.case.id + f" #{attempt.repetition}" * (stored.run.repetitions > 1)
        for criterion, result in attempt.results.items():
            kind = "error" if result.status == "error" else "skipped"
            if result.score is not None:
                kind = "failure" if result.score < PASSING else ""
            message = f"{standing(result.status, result.score)} {brief(result.reason, 1000)}"
            yield _case(
                f"{name}.{criterion}", case_id, kind, message, _context(stored, attempt, criterion) if kind else ""
            )
    yield "</testsuite>"


def _context(stored: StoredRun, attempt: Attempt, criterion: str) -> str:
    output = brief(stored.run.definitions[criterion].read_from(attempt.outputs), 1000)
    return f"Input: {brief(attempt.case.inputs, 1000)}\nOutput: {output}"


def _suite(name: str, tests: int, failures: int, errors: int, skipped: int) -> str:
    counts = f'tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}"'
    return f"<testsuite name={quoteattr(name)} {counts}>"


def _case(group: str, name: str, kind: str | None, message: str, text: str) -> str:
    inside = f"<{kind} message={quoteattr(message)}>{escape(text)}</{kind}>" if kind else ""
    return f"<testcase classname={quoteattr(group)} name={quoteattr(name)}>{inside}</testcase>"
