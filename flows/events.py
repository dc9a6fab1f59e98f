"""The events that Prefect's automations can notify on."""

from prefect.events import emit_event

from benchwright.analysis.outcome import Outcome
from benchwright.errors import Exit
from benchwright.report.wording import headline

_EVENTS = {
    Exit.GATE_FAILED: "benchwright.gate.failed",
    Exit.INCOMPLETE: "benchwright.run.incomplete",
    Exit.AWAITS_PERSON: "benchwright.run.awaits-person",
}


def announce(outcome: Outcome) -> None:
    if event := _EVENTS.get(outcome.exit):
        name, runs = outcome.benchmark.name, outcome.runs
        emit_event(
            event,
            {"prefect.resource.id": f"benchwright.pipeline.{name}", "prefect.resource.name": name},
            payload={
                "reason": headline(outcome),
                "url": outcome.url,
                "runs": [run.model_dump(include={"id", "target", "user", "commit", "author"}) for run in runs],
            },
        )
