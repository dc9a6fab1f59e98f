"""A result under review, and an audit, at a terminal."""

from benchwright.analysis.calibration import Calibration, Interval
from benchwright.report import rows
from benchwright.report.details import print_details
from benchwright.report.screen import Screen
from benchwright.report.verdicts import print_findings
from benchwright.report.wording import spent, standing
from benchwright.review.audit import Audit
from benchwright.review.queue import Item
from benchwright.store.run import Run
from benchwright.text import as_text, count


def print_item(screen: Screen, run: Run, item: Item, heading: str, suggestion: str | None) -> None:
    (case_id, repetition, name), case, result = item.place, item.attempt.case, item.result
    definition, again = run.definitions[name], f", repetition {repetition}" * (run.repetitions > 1)
    screen.line(f"\n{heading}Case {case_id}{again}, {name}", "bold")
    shown = [*case.inputs.items(), *case.references.items(), *run.to_review(name, item.attempt.outputs).items()]
    shown += [("rubric", definition.rubric and definition.rubric.text), ("suggested", suggestion)]
    shown += [] if item.blind else [(name, f"{standing(result.status, result.score)} {result.full_reason}")]
    screen.labelled(((key, as_text(value)) for key, value in shown if value is not None), indent=2)
    if not item.blind:
        print_details(screen, result)


def print_calibration(screen: Screen, name: str, found: Calibration) -> None:
    screen.line(f"\n{name} against people: {found.labelled:,} of {found.drawn:,} drawn cases labelled", "bold")
    if found.agreement is not None:
        screen.line(f"  They agree on {found.agreement:.1%}, with kappa {rows.figure(found.kappa)}.")
        screen.table(
            [
                {"Judge": judge} | {f"People: {people}": f"{number:,}" for people, number in numbers.items()}
                for judge, numbers in found.confusion.items()
            ]
        )
    if found.corrected and found.labels_alone:
        screen.line()
        scores = {"By the judge": rows.figure(found.judge), "By the labels alone": _interval(found.labels_alone)}
        screen.labelled([*scores.items(), ("Corrected", _interval(found.corrected))], indent=2)
    else:
        screen.line("  A corrected score needs 10 labels, given in the order drawn.")
    if found.not_random:
        screen.line(
            f"  Left out of this: {count(found.not_random, 'label')} not drawn at random, or after a gap.", "dim"
        )


def print_audit(screen: Screen, audit: Audit) -> None:
    screen.line(f"Audit of run {audit.run}: {count(len(audit.findings), 'finding')}", "bold")
    print_findings(screen, audit.findings)
    for name, found in audit.people.items():
        print_calibration(screen, name, found)
    screen.line()
    for name, number in audit.reasons_checked.items():
        screen.line(f"A second judge read {count(number, 'reason')} of {name}.")
    if audit.usage.calls or audit.usage.cached:
        screen.line(f"Spent: {spent(audit.usage)}.")
    if not audit.people:
        screen.line(f"To hold a judge against people: benchwright review {audit.run} --sample 100")
    if audit.unfinished:
        screen.line(f"Incomplete. {audit.unfinished}", "bold red")


def _interval(interval: Interval) -> str:
    return f"{rows.figure(interval.mean)} (95% interval {rows.between(interval.low, interval.high)})"
