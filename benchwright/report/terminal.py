"""Runs and comparisons as a person at a terminal reads them."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from benchwright.analysis.examples import Example
from benchwright.analysis.outcome import Outcome
from benchwright.analysis.slices import Group, Slice
from benchwright.building.report import BuildReport
from benchwright.errors import Exit
from benchwright.report import building, rows, wording
from benchwright.report.links import page_links
from benchwright.report.screen import Screen
from benchwright.report.verdicts import print_findings, print_verdicts
from benchwright.store.run import BenchmarkInfo, Run
from benchwright.text import count

if TYPE_CHECKING:
    from benchwright.evaluation.estimate import Estimate


def print_outcome(screen: Screen, outcome: Outcome, config: Path, resume: str) -> None:
    """`resume` is the command that would go on."""
    print_benchmark(screen, outcome.benchmark, outcome.warnings)
    print_build(screen, outcome.build)
    compared = {run for comparison in outcome.comparisons for run in (comparison.baseline, comparison.candidate)}
    for run in outcome.runs:
        examples = outcome.examples[run.id]
        screen.line()
        print_run(screen, run, [example for example in examples if run.id not in compared or example.status == "error"])
    if outcome.runs:
        screen.line(f"\n{wording.LEGEND}", "dim")
    print_findings(screen, outcome.missed_examples)
    print_verdicts(screen, outcome)
    _print_usage(screen, outcome)
    if outcome.file:
        screen.line(f"\nWrote {outcome.file}.")
    if (step := outcome.build.awaits_approval) and outcome.draft:
        screen.line(f"\nSample of {step}, draft {outcome.draft.number}", "bold")
        screen.table(building.sample(outcome.draft), ruled=True)
        screen.line(f"\n{wording.headline(outcome)}", "bold yellow")
        screen.line(f"  Approve it  benchwright drafts {shlex.quote(str(config))} {step} --approve")
    elif outcome.runs or outcome.exit:
        print_ending(screen, outcome, resume)


def _print_usage(screen: Screen, outcome: Outcome) -> None:
    if outcome.usage.calls or outcome.usage.cached:
        screen.line(f"\nSpent: {wording.spent(outcome.usage)}.")


def print_build(screen: Screen, report: BuildReport) -> None:
    screen.table(building.steps(report.steps))
    for note in (note for step in report.steps for note in building.step_notes(step)):
        screen.line(f"  {note}", "yellow")
    if failing := [result for result in report.expectations if not result.holds]:
        screen.line()
        screen.table(building.expectations(failing))
    elif report.expectations:
        screen.line(f"  Expectations: {len(report.expectations)} of {len(report.expectations)} hold.")
    if report.left_out:
        screen.line(
            f"\n  Left out: {count(len(report.left_out), 'case')}. `build --to set.xlsx` has them on its second sheet."
        )
        screen.table(building.left_out(report.left_out[: building.LISTED]))


def print_sample(screen: Screen, step: str, outcome: Outcome, *, approved: bool) -> None:
    if outcome.draft:
        screen.line(
            f"Sample of {step}, draft {outcome.draft.number}: {count(len(outcome.draft.sample or []), 'row')}", "bold"
        )
        screen.table(building.sample(outcome.draft), ruled=True)
    for note in (*outcome.warnings, *(note for report in outcome.build.steps for note in building.step_notes(report))):
        screen.line(f"  {note}", "yellow")
    _print_usage(screen, outcome)
    screen.line(
        wording.headline(outcome) if outcome.exit else "Approved." if approved else "The benchmark is unchanged."
    )


def print_check(screen: Screen, outcome: Outcome, estimate: "Estimate") -> None:
    print_benchmark(screen, outcome.benchmark, outcome.warnings)
    print_build(screen, outcome.build)
    if outcome.exit:
        screen.line(f"\n{wording.headline(outcome)}", "bold red")
    else:
        print_estimate(screen, estimate)


def print_benchmark(screen: Screen, benchmark: BenchmarkInfo, warnings: list[str]) -> None:
    screen.line(f"Benchmark {benchmark.name}, version {benchmark.version}: {count(benchmark.cases, 'case')}", "bold")
    for warning in warnings:
        screen.line(f"Warning: {warning}", "yellow")


def print_run(screen: Screen, run: Run, examples: list[Example]) -> None:
    extent = f", the first {count(run.cases, 'case')}" if run.limited else ""
    extent += f", {run.repetitions} repetitions" if run.repetitions > 1 else ""
    screen.line(f"Target {run.target} (run {run.id}{extent}): {wording.words(run.status)}", "bold")
    screen.table(rows.criteria(run))
    if run.overall is not None and len(run.criteria) > 1:
        screen.line(f"  Weighted overall: {rows.figure(run.overall)}")
    if run.reviewed:
        screen.line(f"  People labelled {count(run.reviewed, 'result')}.")
    for name, summary in run.criteria.items():
        for note in wording.steadiness(name, summary):
            screen.line(f"  {note}")
    for example in examples:
        standing = wording.standing(example.status, example.score)
        screen.line(f"\n  {example.case_id}  {wording.brief(example.inputs)}")
        output = [("output", wording.brief(example.outputs))] if example.outputs else []
        reason = wording.brief(f"{example.reason} {example.differing_rows}")
        screen.labelled([*output, (example.criterion, f"{standing} {reason}")])


def print_ending(screen: Screen, outcome: Outcome, resume: str | None) -> None:
    style = {Exit.DONE: "bold", Exit.AWAITS_PERSON: "bold yellow"}.get(outcome.exit, "bold red")
    screen.line(f"\n{wording.headline(outcome)}", style)
    steps = [("Go on", resume)] if resume and outcome.exit is Exit.INCOMPLETE else []
    if not steps:
        for run in dict.fromkeys(gate.run for gate in outcome.gates if gate.awaits == "baseline"):
            steps.append(("Make this the baseline", f"benchwright approve {run}"))
            steps.append(("Or, for CI", f"benchwright approve {run} --to baselines/"))
            steps.append(("", "(commit that folder, and name it in compare.baseline)"))
        pending = [run.id for run in outcome.runs if run.status == "needs_review"]
        pending += [comparison.baseline_awaits for comparison in outcome.comparisons if comparison.baseline_awaits]
        steps += [("Review", f"benchwright review {shlex.quote(run)}") for run in dict.fromkeys(pending)]
    steps += _look_closer(outcome)[:1] + page_links(outcome)
    if outcome.url:
        steps.append(("Prefect UI", outcome.url))
    width = max((len(label) for label, _ in steps), default=0)
    for label, step in steps:
        screen.line(f"  {label:<{width}}  {step}")


def _look_closer(outcome: Outcome) -> list[tuple[str, str]]:
    commands = [
        (f"compare {shlex.quote(comparison.baseline_file or comparison.baseline)} {comparison.candidate}", case.case_id)
        for comparison in outcome.comparisons
        for change in comparison.criteria.values()
        for case in change.worst_cases
    ]
    commands += [(f"show {run}", one.case_id) for run, examples in outcome.examples.items() for one in examples]
    return [("See one case", f"benchwright {command} --case {shlex.quote(case_id)}") for command, case_id in commands]


def print_estimate(screen: Screen, estimate: "Estimate") -> None:
    if not estimate.calls:
        screen.line("No problems. A run calls no model and no server.")
        return
    cost = "" if estimate.usd is None else f" and ${estimate.usd:,.2f}"
    screen.line(
        f"No problems. A run needs {count(estimate.calls, 'call')}, about {count(estimate.tokens, 'token')}{cost}."
    )
    screen.table(rows.planned_calls(estimate))
    screen.line("  Retries come on top, cached judgments cost nothing, and the length of replies is a guess.", "dim")


def print_record(screen: Screen, run: Run, examples: list[Example]) -> None:
    print_benchmark(screen, run.benchmark, [])
    facts = {
        "Started": f"{run.started_at.astimezone():%Y-%m-%d %H:%M:%S} by {run.user}",
        "Config": run.config_file,
        "Commit": run.commit,
        "Outputs from": run.outputs_from,
        "Ended early": run.stopped,
    }
    screen.labelled(((label, fact) for label, fact in facts.items() if fact), indent=2)
    screen.line()
    print_run(screen, run, examples)


def print_parts(screen: Screen, slices: dict[str, list[Slice]], groups: list[Group] | None) -> None:
    for key, parts in slices.items():
        screen.line(f"\nBy {key}", "bold")
        screen.table([{name: cell for name, cell in row.items() if name != "Key"} for row in rows.slices(key, parts)])
    if groups is not None:
        screen.line("\nGroups" if groups else "\nNo group has more than one case.", "bold")
        screen.table(rows.groups(groups))
