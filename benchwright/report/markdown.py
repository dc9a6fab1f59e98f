"""The comparison as Markdown, in which users' text stays text."""

import re
import textwrap

from benchwright.analysis.comparison import Comparison
from benchwright.analysis.outcome import Outcome
from benchwright.report import rows, wording
from benchwright.report.rows import Row

CODE_WIDTH = 80


def comparison_page(outcome: Outcome) -> str:
    parts = [part for comparison in outcome.comparisons for part in _comparison(comparison)]
    if outcome.gates:
        parts += ["## Gates", _table(rows.gates(outcome.gates))]
    return "\n\n".join([*parts, _escaped(wording.headline(outcome))]) + "\n"


def _comparison(comparison: Comparison) -> list[str]:
    parts = [f"## {_escaped(wording.verdict(comparison))}", _table(rows.changes(comparison))]
    parts += map(_escaped, wording.notes(comparison))
    for name, change in comparison.criteria.items():
        for direction, cases in (("worse", change.worst_cases), ("better", change.best_cases)):
            if cases:
                parts.append(f"### Cases that got {direction} on {_escaped(name)}")
            for case in cases:
                lines = [("case", f"{case.case_id}: {wording.brief(case.inputs)}"), *wording.before_and_after(case)]
                parts.append("\n".join(_code(label, text) for label, text in lines))
    return parts


def _code(label: str, text: str) -> str:
    """In an indented block nothing is markup, not even a bare address, and no line can end the block."""
    return textwrap.fill(text, CODE_WIDTH, initial_indent=f"    {label:<8}", subsequent_indent=" " * 12)


def _table(table: list[Row]) -> str:
    if not table:
        return ""
    lines = [list(table[0]), ["---"] * len(table[0]), *([_escaped(cell) for cell in row.values()] for row in table)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&#!$]", r"\\\g<0>", " ".join(text.split()))
