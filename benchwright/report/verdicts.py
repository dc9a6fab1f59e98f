"""Comparisons, gates and findings at a terminal."""

from collections.abc import Sequence

from benchwright.analysis.comparison import Comparison
from benchwright.analysis.findings import Finding
from benchwright.analysis.outcome import Outcome
from benchwright.report import comparing, rows, wording
from benchwright.report.screen import STYLES, Screen
from benchwright.text import count

SHOWN_CASES = 3


def print_verdicts(screen: Screen, outcome: Outcome, *, with_cases: bool = True) -> None:
    for comparison in outcome.comparisons:
        _print_comparison(screen, comparison)
        if with_cases:
            _print_moved(screen, comparison)
    if outcome.gates:
        screen.line("\nGates", "bold")
        screen.table(rows.gates(outcome.gates))


def print_findings(screen: Screen, findings: Sequence[Finding]) -> None:
    for finding in findings:
        screen.line(f"\n  {wording.words(finding.kind).capitalize()}: {', '.join(finding.criteria)}", "yellow")
        screen.labelled(comparing.finding_lines(finding))


def _print_comparison(screen: Screen, comparison: Comparison) -> None:
    screen.line(f"\n{comparing.verdict(comparison)}", f"bold {STYLES.get(wording.words(comparison.verdict), '')}")
    screen.table(comparing.changes(comparison))
    screen.line(
        "  Better and Worse count cases. A change is clear if chance alone would seldom give it: p under 0.05.", "dim"
    )
    for sentence in comparing.figures(comparison) + comparing.slices(comparison):
        screen.line(f"  {sentence}")
    for note in comparing.notes(comparison):
        screen.line(f"  {note}", "yellow")
    print_findings(screen, comparison.findings)


def _print_moved(screen: Screen, comparison: Comparison) -> None:
    shown: set[str] = set()
    for name, change in comparison.criteria.items():
        improved = change.verdict == "improved"
        cases = [case for case in (change.best_cases if improved else change.worst_cases) if case.case_id not in shown]
        shown.update(case.case_id for case in cases)
        if cases := cases[:SHOWN_CASES]:
            number, direction = (change.better, "better") if improved else (change.worse, "worse")
            screen.line(f"\n{len(cases)} of the {count(number, 'case')} that got {direction} on {name}:", "bold")
        for case in cases:
            screen.line(f"  {case.case_id}  {wording.brief(case.inputs)}")
            screen.labelled(comparing.before_and_after(case, with_rows=True))
