"""All that one command found, as plain data. The terminal, the JSON and the artifacts are drawn from this."""

from pydantic import BaseModel, Field, computed_field

from benchwright.analysis.comparison import Comparison, compare
from benchwright.analysis.examples import Example, find_examples
from benchwright.analysis.findings import Finding
from benchwright.analysis.gates import GateResult, check_gates
from benchwright.analysis.pairing import Pairing
from benchwright.analysis.summary import with_summary
from benchwright.building.report import BuildReport
from benchwright.errors import Exit, UserError
from benchwright.models.calls import Usage
from benchwright.store.builds import Draft
from benchwright.store.labels import Reviews
from benchwright.store.run import FINISHED, BenchmarkInfo, Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.text import count


class Outcome(BaseModel):
    benchmark: BenchmarkInfo
    build: BuildReport = Field(default_factory=BuildReport)
    draft: Draft | None = None
    """The last one that was sampled."""
    runs: list[Run] = Field(default_factory=list)
    comparisons: list[Comparison] = Field(default_factory=list)
    gates: list[GateResult] = Field(default_factory=list)
    missed_examples: list[Finding] = Field(default_factory=list)
    """Of rubrics. With any, no run is made."""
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
    pages: str | None = None
    """The address of the pages, while `serve` is up."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exit(self) -> Exit:
        awaited = {gate.awaits for gate in self.gates}
        if self.build.stopping or self.missed_examples or any(gate.outcome == "fails" for gate in self.gates):
            return Exit.GATE_FAILED
        if not self.build.complete:
            return Exit.AWAITS_PERSON if self.build.awaits_approval else Exit.INCOMPLETE
        if self.unfinished or "errors" in awaited or any(run.status not in FINISHED for run in self.runs):
            return Exit.INCOMPLETE
        return Exit.AWAITS_PERSON if awaited - {None} else Exit.DONE

    def add_run(self, stored: StoredRun) -> None:
        self.examples[stored.run.id] = find_examples(stored)
        self.runs.append(with_summary(stored))

    def weigh(self, baseline: StoredRun | None, candidate: StoredRun, store: Store) -> Pairing | None:
        """Adds the comparison, if there is a baseline, and the results of the candidate's gates."""
        pairing = _pairing(baseline, candidate, store) if baseline else None
        if baseline and baseline.run.stands_in and baseline.run.stopped:
            self.unfinished = f"The baseline could not be scored again. {baseline.run.stopped}"
        if pairing and pairing.duel and (duel := pairing.duel.run).status not in FINISHED:
            cause = duel.stopped or f"It failed on {count(duel.errors, 'pair')}: see `benchwright show {duel.id}`."
            self.unfinished = f"The pairwise judge did not finish. {cause}"
        comparisons = [compare(pairing)] if pairing else []
        self.gates += check_gates(gates, with_summary(candidate), pairing) if (gates := candidate.run.gates) else []
        self.comparisons += comparisons
        return pairing


def _pairing(baseline: StoredRun, candidate: StoredRun, store: Store) -> Pairing:
    for side, other in ((baseline, candidate), (candidate, baseline)):
        if other.file:  # Its labels are in no workspace, and hold for both.
            side.learn(Reviews(labels=other.reviews.labels))
    run = candidate.run
    duelled = run.pairwise and run.baseline == baseline.run.id and store.has(run.pairwise)
    return Pairing(baseline, candidate, store.open(store.find(run.pairwise or "")) if duelled else None)


def baseline_of(run: Run, store: Store) -> StoredRun | None:
    """The run that it was compared with, if that is still to be had."""
    if run.baseline and store.has(run.baseline):
        return store.open(store.find(run.baseline))
    if run.baseline_file and (file := store.workspace.project / run.baseline_file).is_file():
        return stored if (stored := store.open(str(file))).run.id == run.baseline else None
    return None


def recall_outcome(stored: StoredRun, store: Store) -> Outcome:
    """A stored run with its comparison and its gates, as the labels stand now."""
    outcome = Outcome(benchmark=stored.run.benchmark)
    outcome.weigh(baseline_of(stored.run, store), stored, store)
    outcome.add_run(stored)
    return outcome


def weigh_stored_runs(baseline: StoredRun, candidate: StoredRun, store: Store) -> Outcome:
    """Under the gates that the candidate's config had, if any."""
    return weigh_and_pair(baseline, candidate, store)[0]


def weigh_and_pair(baseline: StoredRun, candidate: StoredRun, store: Store) -> tuple[Outcome, Pairing]:
    compared = baseline_of(candidate.run, store) if candidate.run.baseline != baseline.run.id else None
    if compared and compared.run.stands_in and compared.run.outputs_from == baseline.run.id:
        baseline = compared
    outcome = Outcome(benchmark=candidate.run.benchmark)
    pairing = outcome.weigh(baseline, candidate, store)
    outcome.runs.append(with_summary(candidate))
    if not pairing or not pairing.cases:
        raise UserError(f"runs {baseline.run.id} and {candidate.run.id} share no unchanged case.")
    if not outcome.comparisons[0].criteria:
        raise UserError(
            f"runs {baseline.run.id} and {candidate.run.id} share no unchanged criterion. "
            f"Score the baseline again with `benchwright run CONFIG --outputs-from {baseline.run.id}`."
        )
    return outcome, pairing
