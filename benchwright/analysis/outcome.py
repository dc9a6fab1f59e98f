"""All that one command found, as plain data. The terminal, the JSON and the artifacts are drawn from this."""

from pydantic import BaseModel, Field, computed_field

from benchwright.analysis.comparison import Comparison, compare
from benchwright.analysis.examples import Example, find_examples
from benchwright.analysis.gates import GateResult, check_gates
from benchwright.analysis.pairing import Pairing
from benchwright.analysis.summary import with_summary
from benchwright.building.report import BuildReport
from benchwright.config.gates import Gates
from benchwright.errors import Exit, UserError
from benchwright.models.calls import Usage
from benchwright.store.builds import Draft
from benchwright.store.run import FINISHED, BenchmarkInfo, Run
from benchwright.store.stored_run import StoredRun


class Outcome(BaseModel):
    benchmark: BenchmarkInfo
    build: BuildReport = Field(default_factory=BuildReport)
    draft: Draft | None = None
    """The last one that was sampled."""
    runs: list[Run] = Field(default_factory=list)
    comparisons: list[Comparison] = Field(default_factory=list)
    gates: list[GateResult] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    examples: dict[str, list[Example]] = Field(default_factory=dict)
    """By run id, a few of the results that did not go well."""
    warnings: list[str] = Field(default_factory=list)
    unfinished: str | None = None
    """What was left undone, besides what the runs say of themselves."""
    file: str | None = None
    """What was exported."""
    url: str | None = None
    """The flow run in the Prefect UI."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit(self) -> Exit:
        awaited = {gate.awaits for gate in self.gates}
        if self.build.stopping or any(gate.outcome == "fails" for gate in self.gates):
            return Exit.GATE_FAILED
        if not self.build.complete:
            return Exit.AWAITS_PERSON if self.build.awaits_approval else Exit.INCOMPLETE
        if self.unfinished or "errors" in awaited or any(run.status not in FINISHED for run in self.runs):
            return Exit.INCOMPLETE
        return Exit.AWAITS_PERSON if awaited - {None} else Exit.DONE

    def add_run(self, stored: StoredRun) -> None:
        self.examples[stored.run.id] = find_examples(stored)
        self.runs.append(with_summary(stored))

    def weigh(self, baseline: StoredRun | None, candidate: StoredRun, gates: Gates | None) -> None:
        """Adds the comparison, if there is a baseline, and the gates' results."""
        if baseline and baseline.run.stands_in and baseline.run.stopped:
            self.unfinished = f"The baseline could not be scored again. {baseline.run.stopped}"
        pairing = Pairing(baseline, candidate) if baseline else None
        comparisons = [compare(pairing)] if pairing else []
        self.gates += check_gates(gates, with_summary(candidate), pairing) if gates else []
        self.comparisons += comparisons


def weigh_stored_runs(baseline: StoredRun, candidate: StoredRun) -> Outcome:
    """Under the gates that the candidate's config had, if any."""
    outcome = Outcome(benchmark=candidate.run.benchmark, runs=[with_summary(candidate)])
    outcome.weigh(baseline, candidate, candidate.run.gates)
    if not outcome.comparisons[0].cases:
        raise UserError(f"runs {baseline.run.id} and {candidate.run.id} share no unchanged case.")
    if not outcome.comparisons[0].criteria:
        raise UserError(
            f"runs {baseline.run.id} and {candidate.run.id} share no unchanged criterion. "
            f"Score the baseline again with `benchwright run CONFIG --outputs-from {baseline.run.id}`."
        )
    return outcome
