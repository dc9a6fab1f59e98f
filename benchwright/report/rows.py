"""The tables that the terminal and the artifacts share, as rows of text."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from benchwright.report.wording import brief, gate_name, standing, words
from benchwright.store.run import CriterionSummary, Run
from benchwright.text import as_text

if TYPE_CHECKING:
    from benchwright.analysis.gates import GateResult
    from benchwright.analysis.slices import Group, Slice
    from benchwright.benchmark.version import Benchmark
    from benchwright.evaluation.estimate import Estimate
    from benchwright.store.stored_run import StoredRun

SAMPLE = 15

Row = dict[str, str]


def figure(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{round(value, 3) + 0.0:{sign}.3f}"


def between(low: float | None, high: float | None, sign: str = "") -> str:
    return "-" if low is None else f"{figure(low, sign)} to {figure(high, sign)}"


def score(summary: CriterionSummary) -> str:
    """With results pending there is no mean, only what it can still become."""
    return between(summary.at_least, summary.at_most) if summary.pending else figure(summary.mean)


def criteria(run: Run) -> list[Row]:
    return _criteria(run.criteria)


def _criteria(summaries: dict[str, CriterionSummary]) -> list[Row]:
    return [
        {
            "Criterion": name,
            "Score": score(summary),
            "95% interval": between(summary.low, summary.high),
            "Scored": f"{summary.scored:,}",
            "Pending": f"{summary.pending:,}",
            "Errors": f"{summary.errors:,}",
            "Skipped": f"{summary.skipped:,}",
        }
        for name, summary in summaries.items()
    ]


def slices(key: str, parts: "Sequence[Slice]") -> list[Row]:
    return [
        {"Key": key, "Value": brief(part.value, 60), "Cases": f"{part.cases:,}"} | row
        for part in parts
        for row in _criteria(part.criteria)
        if part.criteria[row["Criterion"]].at_least is not None
    ]


def groups(found: "Sequence[Group]") -> list[Row]:
    return [
        {
            "Criterion": group.criterion,
            "Phrasings": group.phrasings,
            "Scores": ", ".join(
                f"{case} {'?' if score is None else f'{score:.3g}'}" for case, score in group.scores.items()
            ),
        }
        for group in found
    ]


def gates(results: "Sequence[GateResult]") -> list[Row]:
    return [
        {"Target": gate.target, "Gate": gate_name(gate), "Result": gate.outcome, "Why": gate.message}
        for gate in results
    ]


def results(runs: Sequence[Run]) -> list[Row]:
    return [{"Target": run.target, "Run": run.id} | row for run in runs for row in criteria(run)]


def history(runs: Sequence[Run], approved: set[str], trends: dict[str, dict[str, float]]) -> list[Row]:
    def trend(run: Run, name: str) -> str:
        change = trends[run.id].get(name)
        return "" if change is None else " =" if not round(change, 3) else f" {'▲▼'[change < 0]} {abs(change):.3f}"

    return [
        {
            "Run": run.id,
            "Started": f"{run.started_at.astimezone():%Y-%m-%d %H:%M}",
            "Pipeline": run.pipeline,
            "Target": run.target,
            "Status": words(run.status) + (", approved" if run.id in approved else ""),
            "Cases": f"{run.cases:,}",
            "Scores": "\n".join(f"{name} {score(summary)}{trend(run, name)}" for name, summary in run.criteria.items()),
            "By": run.user,
        }
        for run in runs
    ]


def planned_calls(estimate: "Estimate") -> list[Row]:
    return [
        {
            "For": step.target,
            "Step": step.step,
            "Calls": f"{step.calls:,}",
            "Cached": f"{step.cached:,}",
            "Tokens": f"{step.tokens:,}",
            "Cost": "price unknown" if step.usd is None else f"${step.usd:,.4f}",
        }
        for step in estimate.steps
    ]


def sample_cases(benchmark: "Benchmark") -> list[Row]:
    return [
        {"case_id": case.id}
        | {key: "" if value is None else brief(as_text(value)) for key, value in case.values.items()}
        for case in benchmark.cases(0, SAMPLE)
    ]


def sample_outputs(stored: "StoredRun") -> list[Row]:
    return [
        {
            "Target": stored.run.target,
            "Case": attempt.case.id,
            "Input": brief(attempt.case.inputs),
            "Output": brief(attempt.outputs or {}),
        }
        | {
            f"{name} (result)": f"{standing(result.status, result.score)} {brief(result.reason)}"
            for name, result in attempt.results.items()
        }
        for attempt in islice(stored.attempts(), SAMPLE)
    ]
