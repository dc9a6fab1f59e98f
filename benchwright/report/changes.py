"""Changes to a benchmark, at a terminal."""

from collections.abc import Sequence
from typing import Any

from benchwright.benchmark.diff import Diff
from benchwright.benchmark.editing import Change
from benchwright.benchmark.origin import in_words
from benchwright.report.building import values
from benchwright.report.screen import Screen
from benchwright.text import as_text, count

SHOWN = 200


def print_changes(screen: Screen, changes: Sequence[Change]) -> None:
    """All of them, since a person is about to accept them."""
    for change in changes:
        if change.action == "set":
            _print_cell(screen, f"{change.case_id}  {change.key}", change.before, change.after)
        elif change.action == "move":
            screen.line(f"Move the edits of {change.case_id} to {change.after}", "bold")
        else:
            verb = {"add": "Add", "delete": "Delete", "restore": "Bring back", "drop": "Forget the edits of"}[
                change.action
            ]
            _print_case(screen, f"{verb} {change.case_id}", change.after or change.before or {})


def print_diff(screen: Screen, diff: Diff) -> None:
    counts = f"{count(len(diff.added), 'case')} added, {len(diff.removed):,} removed"
    screen.line(f"From {diff.old} to {diff.new}: {counts}, {count(len(diff.changed), 'cell')} changed.", "bold")
    for key, (before, after) in diff.keys.items():
        screen.line(f"The key {key} was {before or 'absent'}, and is {after or 'gone'}.")
    if diff.regrouped:
        screen.line(f"Groups changed for {count(diff.regrouped, 'case')}.")
    if diff.reordered:
        screen.line("The order of the cases changed.")
    for verb, cases in (("Added", diff.added), ("Removed", diff.removed)):
        for case in cases[:SHOWN]:
            _print_case(screen, f"{verb} {case['case_id']}", dict(list(case.items())[1:]))
    for cell in diff.changed[:SHOWN]:
        origin = f"  ({in_words(cell.origin)})" if cell.origin else ""
        _print_cell(screen, f"{cell.case_id}  {cell.key}{origin}", cell.before, cell.after)
    if max(len(diff.added), len(diff.removed), len(diff.changed)) > SHOWN:
        screen.line(f"Only the first {SHOWN} of each kind are shown. --json has them all.", "dim")


def _print_case(screen: Screen, heading: str, cells: dict[str, Any]) -> None:
    screen.line(heading, "bold")
    for line in values({key: value for key, value in cells.items() if value is not None}).splitlines():
        screen.line(f"  {line}")


def _print_cell(screen: Screen, heading: str, before: Any, after: Any) -> None:
    screen.line(heading, "bold")
    for sign, style, value in (("-", "red", before), ("+", "green", after)):
        screen.line(f"  {sign} " + (as_text(value) or "(blank)").replace("\n", "\n    "), style)
