"""What is said of a comparison, in the terminal and in Markdown alike."""

from typing import TYPE_CHECKING

from benchwright.report.rows import Row, between, figure
from benchwright.report.wording import brief, standing, words
from benchwright.text import count

if TYPE_CHECKING:
    from benchwright.analysis.comparison import Comparison
    from benchwright.analysis.findings import Finding
    from benchwright.analysis.moved import MovedCase

NAMED_CASES = 5


def verdict(comparison: "Comparison") -> str:
    candidate, baseline = comparison.candidate_target, comparison.baseline_target
    if candidate == baseline:
        baseline = f"its baseline {comparison.baseline}"
    moved = {
        kind: ", ".join(name for name, change in comparison.criteria.items() if change.verdict == kind)
        for kind in ("improved", "regressed")
    }
    sentence = {
        "improved": f"Improved: {candidate} is better than {baseline} on {moved['improved']}.",
        "regressed": f"Regressed: {candidate} is worse than {baseline} on {moved['regressed']}.",
        "mixed": f"Mixed: {candidate} is better than {baseline} on {moved['improved']}, worse on {moved['regressed']}.",
        "no_clear_change": f"No clear change: {candidate} differs from {baseline} by no more than chance explains.",
    }[comparison.verdict]
    return sentence + (" Provisional: pending results and errors count as 0." if comparison.provisional else "")


def changes(comparison: "Comparison") -> list[Row]:
    return [
        {
            "Criterion": name,
            "Change": figure(change.difference, "+"),
            "95% interval": between(change.low, change.high, "+"),
            "p": "-" if change.p is None else "<0.001" if change.p < 0.001 else f"{change.p:.3f}",
            "Better": f"{change.better:,}",
            "Worse": f"{change.worse:,}",
            "Verdict": words(change.verdict),
        }
        for name, change in comparison.criteria.items()
    ]


def figures(comparison: "Comparison") -> list[str]:
    """The sentences that follow the table."""
    found = []
    if (overall := comparison.overall) and len(comparison.criteria) - bool(comparison.pairwise) > 1:
        found.append(
            f"Weighted overall: {figure(overall.baseline_mean)} before and {figure(overall.candidate_mean)} after, "
            f"a change of {figure(overall.difference, '+')} ({between(overall.low, overall.high, '+')})."
        )
    if duel := comparison.pairwise:
        found.append(
            f"Pairwise: {count(duel.wins, 'win')}, {count(duel.ties, 'tie')} and "
            f"{count(duel.losses, 'loss', 'losses')}, a share of {figure(duel.mean)} ({between(duel.low, duel.high)}). "
            f"The order flipped the verdict {count(duel.flips, 'time')}. Its reasons are in run {duel.run}."
        )
    for name, change in comparison.criteria.items():
        if (reach := change.detectable) and change.verdict == "no_clear_change":
            seen = f"a change of {reach.change:.2g} would" if reach.change else "no change could"
            found.append(
                f"On {name}, {seen} have been detected. "
                f"One of {reach.smaller:g} needs about {count(reach.more_cases, 'more case')}."
            )
    return found


def slices(comparison: "Comparison") -> list[str]:
    return [
        f"{name} moved by {figure(part.difference, '+')} on the {count(part.cases, 'case')} where {part.key} is "
        f"{brief(part.value, 60)}, and by {figure(part.elsewhere, '+')} elsewhere."
        for name, change in comparison.criteria.items()
        for part in change.slices
    ]


def notes(comparison: "Comparison") -> list[str]:
    reasons = {
        "changed": "whose inputs or references changed",
        "only_in_baseline": "that only the baseline has",
        "only_in_candidate": "that the baseline lacks",
    }
    left_out = [f"{count(number, 'case')} {reasons[kind]}" for kind, number in comparison.left_out.items() if number]
    found = [f"Compared on {count(comparison.cases, 'case')}. Left out: {', '.join(left_out)}."] if left_out else []
    if comparison.rescored_as:
        found.append(
            f"A criterion changed, so the baseline's outputs were scored again, as run {comparison.rescored_as}."
        )
    return found


def finding_lines(finding: "Finding") -> list[tuple[str, str]]:
    rest = len(finding.cases) - NAMED_CASES
    cases = ", ".join(finding.cases[:NAMED_CASES]) + f" and {rest:,} more" * (rest > 0)
    return [line for line in (("found", finding.message), ("cases", cases), ("to do", finding.advice)) if line[1]]


def before_and_after(case: "MovedCase", *, with_rows: bool = False) -> list[tuple[str, str]]:
    lines = []
    for label, side in (("before", case.baseline), ("after", case.candidate)):
        lines.append((label, brief(side.outputs)))
        if side.reason:
            reason = brief(f"{side.reason} {side.differing_rows * with_rows}".strip())
            lines.append(("", f"{standing(side.status, side.score)} {reason}"))
    return lines
