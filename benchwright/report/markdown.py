"""An outcome as Markdown, for an artifact or a pull request. Users' text stands only in code blocks."""

import re
import textwrap
from collections.abc import Iterable

from benchwright.analysis.comparison import Comparison
from benchwright.analysis.findings import Finding
from benchwright.analysis.outcome import Outcome
from benchwright.report import comparing, rows, wording
from benchwright.report.links import page_links
from benchwright.report.rows import Row
from benchwright.text import harmless

CODE_WIDTH = 100
MOST_CHARACTERS = 60_000
"""GitHub takes 65,536 in a comment."""
CASES_IN_A_SUMMARY = 3


def comparison_page(outcome: Outcome) -> str:
    parts = [part for comparison in outcome.comparisons for part in (*_comparison(comparison), *_moved(comparison, 5))]
    return "\n\n".join([*parts, *_gates(outcome), _escaped(wording.headline(outcome))]) + "\n"


def links_page(outcome: Outcome) -> str:
    return "".join(f"- [{_escaped(label)}]({address})\n" for label, address in page_links(outcome))


def summary(outcome: Outcome) -> str:
    """The verdict first, and the cases folded away."""
    benchmark = outcome.benchmark
    parts = [f"# {_escaped(benchmark.name)}", f"**{_escaped(wording.headline(outcome))}**"]
    parts += [*_findings(outcome.missed_examples), *(part for one in outcome.comparisons for part in _comparison(one))]
    parts += _gates(outcome)
    parts += ["## Scores", _table(rows.results(outcome.runs))] if outcome.runs else []
    parts.append(f"Benchmark version {benchmark.version}, {benchmark.cases:,} cases.")
    moved = [part for comparison in outcome.comparisons for part in _moved(comparison, CASES_IN_A_SUMMARY)]
    room = MOST_CHARACTERS - sum(len(part) + 2 for part in parts)
    while sum(len(part) + 2 for part in moved) > max(0, room):
        moved.pop()
    folded = ["<details><summary>The cases that moved most</summary>", *moved, "</details>"] if moved else []
    return "\n\n".join(parts + folded) + "\n"


def _comparison(comparison: Comparison) -> list[str]:
    parts = [f"## {_escaped(comparing.verdict(comparison))}", _table(comparing.changes(comparison))]
    parts += map(_escaped, comparing.figures(comparison) + comparing.notes(comparison))
    if slices := comparing.slices(comparison):
        parts += ["### Where the change sits", _code(("", sentence) for sentence in slices)]
    return parts + _findings(comparison.findings)


def _findings(findings: list[Finding]) -> list[str]:
    return [
        part
        for finding in findings
        for part in (
            f"### {wording.words(finding.kind).capitalize()}: {_escaped(', '.join(finding.criteria))}",
            _code(comparing.finding_lines(finding)),
        )
    ]


def _moved(comparison: Comparison, most: int) -> list[str]:
    parts = []
    for name, change in comparison.criteria.items():
        for direction, cases in (("worse", change.worst_cases), ("better", change.best_cases)):
            parts += [f"### Cases that got {direction} on {_escaped(name)}"] if cases else []
            for case in cases[:most]:
                traces = " and ".join(dict.fromkeys([case.baseline.trace_id, case.candidate.trace_id]))
                title = f"{case.case_id}: {wording.brief(case.inputs)}"
                parts.append(_code([("case", title), *comparing.before_and_after(case), ("traces", traces)]))
    return parts


def _gates(outcome: Outcome) -> list[str]:
    return ["## Gates", _table(rows.gates(outcome.gates))] if outcome.gates else []


def _code(lines: Iterable[tuple[str, str]]) -> str:
    """In an indented block nothing is markup, not even a bare address or a mention, and no line can end the block."""
    return "\n".join(
        textwrap.fill(harmless(text), CODE_WIDTH, initial_indent=f"    {label:<8}", subsequent_indent=" " * 12)
        for label, text in lines
    )


def _table(table: list[Row]) -> str:
    if not table:
        return ""
    lines = [list(table[0]), ["---"] * len(table[0]), *([_escaped(cell) for cell in row.values()] for row in table)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&#!$]", r"\\\g<0>", " ".join(text.split()))
