"""The sentences that the terminal and the artifacts share."""

from typing import TYPE_CHECKING, Any

from benchwright.errors import Exit
from benchwright.text import clip, count, whole

if TYPE_CHECKING:
    from benchwright.analysis.gates import GateResult
    from benchwright.analysis.outcome import Outcome
    from benchwright.models.calls import Usage
    from benchwright.store.run import CriterionSummary

LEGEND = "Scores run from 0 to 1. Were more such cases asked, the score would very likely lie in the 95% interval."


def words(name: str) -> str:
    return name.replace("_", " ")


def brief(values: dict[str, Any] | str, length: int = 300) -> str:
    text = values if isinstance(values, str) else whole(values)
    return clip(" ".join(text[: 4 * length].split()), length) or "(empty)"


def standing(status: str, score: float | None) -> str:
    return f"Score {score:.3g}." if status == "scored" else f"{status.capitalize()}."


def steadiness(name: str, summary: "CriterionSummary") -> list[str]:
    found = []
    if summary.spread is not None:
        found.append(
            f"{name}: repetitions differ in {count(summary.unsteady or 0, 'case')} (spread {summary.spread:.3f})."
        )
    if summary.pass_k:
        chances = ", ".join(f"{chance:.3f}" for chance in summary.pass_k[:10])
        found.append(f"{name}: the chance that k tries all score 1 (pass^k) is, from k = 1: {chances}.")
    if groups := summary.phrasings:
        rest = "".join(f", {word} in {groups[word]:,}" for word in ("disagree", "undecided") if groups[word])
        found.append(f"{name}: phrasings agree in {groups['agree']:,} of {count(sum(groups.values()), 'group')}{rest}.")
    return found


def gate_name(gate: "GateResult") -> str:
    return f"{gate.gate}.{gate.criterion}" if gate.criterion else gate.gate


def spent(usage: "Usage") -> str:
    cost = "price unknown" if usage.usd is None else f"${usage.usd:,.4f}"
    parts = [count(usage.calls, "call"), f"{usage.cached:,} from the cache", count(usage.tokens, "token"), cost]
    return ", ".join(parts + ([f"throttled {count(usage.throttled, 'time')}"] if usage.throttled else []))


def headline(outcome: "Outcome") -> str:
    """What the exit status means this time."""
    build = outcome.build
    if outcome.missed_examples:
        return f"No run was made, because the judge misses {count(len(outcome.missed_examples), 'rubric example')}."
    if build.stopping:
        return (
            f"The build stopped, because an expectation fails: {', '.join(one.expectation for one in build.stopping)}."
        )
    if build.awaits_approval:
        return f"Awaits a person. The sample of {build.awaits_approval} is not approved."
    if not build.complete:
        missing = ", ".join(f"{step.step} lacks {count(step.missing, 'row')}" for step in build.steps if step.missing)
        return f"Incomplete: {missing}. {build.stopped or 'Building again tries only those.'}"
    if outcome.exit is Exit.GATE_FAILED:
        failed = [
            f"{gate.target}, {gate_name(gate)}: {gate.message}" for gate in outcome.gates if gate.outcome == "fails"
        ]
        return f"A gate failed. {' '.join(failed)}"
    if outcome.exit is Exit.INCOMPLETE:
        for run in outcome.runs:
            if run.status in ("incomplete", "failed", "running"):
                too_many = f"{run.target} has {count(run.errors, 'error')}, more than evaluate.max_errors allows."
                return f"Incomplete. {run.stopped or too_many}"
        return f"Incomplete. {outcome.unfinished or 'Errors leave a gate undecided.'}"
    if lacking := [gate.message for gate in outcome.gates if gate.awaits == "baseline"]:
        return f"Awaits a person. {lacking[0]}"
    if outcome.exit is Exit.AWAITS_PERSON:
        return "Awaits a person. Pending results leave a gate undecided."
    if outcome.gates:
        return "Done. Every gate holds."
    return "Done. No gate is set, so the exit status is 0 whatever the scores." if outcome.runs else "Done."
