"""Builds, edits and drafts in words and rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from benchwright.report.rows import Row
from benchwright.report.wording import brief
from benchwright.text import as_text, count

if TYPE_CHECKING:
    from benchwright.benchmark.table import LeftOut
    from benchwright.building.report import ExpectationResult
    from benchwright.store.builds import Draft, VersionEntry
    from benchwright.tools.report import StepReport

LISTED = 20


def some(names: Sequence[str], most: int = LISTED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def before_calls(label: str, report: "StepReport") -> str:
    unusable = f", {report.unusable:,} passed over for an empty source" if report.unusable else ""
    return f"{label}: {count(report.usable, 'usable row')}{unusable}, {report.missing:,} to make."


def steps(reports: "Sequence[StepReport]") -> list[Row]:
    return [
        {
            "Step": report.step,
            "Tool": report.tool,
            "Rows": f"{report.usable:,}",
            "Made now": f"{report.made:,}",
            "Missing": f"{report.missing:,}",
            "Empty source": f"{report.unusable:,}",
        }
        for report in reports
    ]


def step_notes(report: "StepReport") -> list[str]:
    notes = [f"{report.step}, {failure.case_id}: {brief(failure.reason)}" for failure in report.failed[:3]]
    if len(report.failed) > 3:
        notes.append(f"{report.step} also failed on {some([failure.case_id for failure in report.failed[3:]])}.")
    if report.missing and report.rejected:
        reasons = ", ".join(f"{number:,} {reason}" for reason, number in report.rejected.items())
        notes.append(f"{report.step} is {count(report.missing, 'row')} short. Not taken: {reasons}.")
    if report.stale:
        kept = f"kept in {count(len(report.stale), 'edited case')} until `--refresh {report.step}`"
        notes.append(f"{report.step} is stale, and {kept}: {some(report.stale)}.")
    return notes


def expectations(results: "Sequence[ExpectationResult]", most: int = LISTED) -> list[Row]:
    def finding(result: "ExpectationResult") -> str:
        cases = f"{count(len(result.cases), 'case')}: {some(result.cases, most)}" if result.cases else ""
        observed = "" if result.holds or not result.observed else f"Observed: {brief(result.observed)}"
        return ". ".join(filter(None, (cases, observed)))

    return [
        {
            "Expectation": result.expectation,
            "Result": "holds" if result.holds else "fails",
            "On failure": result.on_fail,
            "Failing": finding(result),
        }
        for result in results
    ]


def left_out(cases: "Sequence[LeftOut]") -> list[Row]:
    return [{"Case": case.case_id, "Why it was left out": brief(case.why)} for case in cases]


def values(cells: dict[str, Any] | None, length: int = 300) -> str:
    if cells is None:
        return "(failed)"
    return "\n".join(f"{key}: {brief(as_text(value), length)}" for key, value in cells.items())


def sample(draft: "Draft") -> list[Row]:
    return [
        {"Case": row["case_id"], "Before": values(row["before"]), "After": values(row["after"], 2000)}
        for row in draft.sample or []
    ]


def side_by_side(drafts: "Sequence[Draft]") -> list[Row]:
    names = dict.fromkeys(name for draft in drafts for name in draft.options)
    rows = [
        {"Case": name, "Before": ""} | {f"Draft {draft.number}": as_text(draft.options.get(name)) for draft in drafts}
        for name in names
        if len({as_text(draft.options.get(name)) for draft in drafts}) > 1
    ]
    for case_id, (before, after) in samples_by_case(drafts).items():
        made = {
            f"Draft {draft.number}": values(after[draft.number], 2000) if draft.number in after else ""
            for draft in drafts
        }
        rows.append({"Case": case_id, "Before": values(before)} | made)
    return rows


def samples_by_case(drafts: "Sequence[Draft]") -> dict[str, tuple[dict[str, Any], dict[int, Any]]]:
    """Each sampled case's values before, and what each draft made of them."""
    found: dict[str, tuple[dict[str, Any], dict[int, Any]]] = {}
    for draft in drafts:
        for row in draft.sample or []:
            after = found[row["case_id"]][1] if row["case_id"] in found else {}
            found[row["case_id"]] = row["before"], after | {draft.number: row["after"]}
    return found


def drafts(found: "Sequence[Draft]", current: str, approved: str | None) -> list[Row]:
    return [
        {
            "Draft": str(draft.number),
            "State": ", ".join(
                word for word, mark in (("current", current), ("approved", approved)) if mark == draft.fingerprint
            ),
            "Made": f"{draft.created_at.astimezone():%Y-%m-%d %H:%M} by {draft.created_by}",
            "Sample": "none" if draft.sample is None else count(len(draft.sample), "row"),
            "Options": values({name: value for name, value in draft.options.items() if name != "tool"}, 120),
        }
        for draft in found
    ]


def versions(entries: "Sequence[VersionEntry]") -> list[Row]:
    return [
        {
            "Version": entry.version,
            "Built": f"{entry.built_at.astimezone():%Y-%m-%d %H:%M}",
            "Cases": f"{entry.cases:,}",
            "By": entry.built_by,
            "Commit": (entry.commit or "")[:10],
        }
        for entry in entries
    ]
