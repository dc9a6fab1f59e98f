"""A baseline that was scored under other criteria gets a stand-in: its outputs, scored under today's."""

from datetime import UTC, datetime

from benchwright.evaluation.baselines import changed_criteria
from benchwright.evaluation.plan import Job, new_id
from benchwright.store.run import FINISHED, Overlap, Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun


def like_for_like(baseline: StoredRun, candidate: Run, store: Store) -> StoredRun | Job:
    """The baseline itself, a stand-in from before, or the job that makes one."""
    if not (changed := changed_criteria(baseline.run, candidate)):
        return baseline
    for run in store.runs(candidate.pipeline, baseline.run.target, stand_ins=True):
        if _still_stands_in(run, baseline.run, candidate):
            return store.open(run)
    ids, earlier = store.benchmark(candidate.benchmark.version).ids[: candidate.cases], baseline.scores.rows
    stand_in = candidate.model_copy(
        update={
            "id": new_id(),
            "target": baseline.run.target,
            "status": "running",
            "repetitions": baseline.run.repetitions,
            "started_at": datetime.now(UTC),
            "finished_at": None,
            "outputs_from": baseline.run.id,
            "stands_in": True,
            "overlap": Overlap(baseline_cases=len(earlier), shared_ids=len(earlier.keys() & ids)),
            **dict.fromkeys(("gates", "baseline", "baseline_file", "pairwise")),
        },
        deep=True,
    )
    kept = [name for name in candidate.definitions if name not in changed]
    for name, definition in stand_in.definitions.items():
        definition.answered_by = baseline.run.definitions[name].answered_by if name in kept else []
    return Job(stand_in, None, baseline, kept)


def _still_stands_in(run: Run, baseline: Run, candidate: Run) -> bool:
    same_cases = run.benchmark == candidate.benchmark and run.cases == candidate.cases
    # A baseline that was resumed since has more outputs than the stand-in saw.
    current = run.outputs_from == baseline.id and run.started_at > (baseline.finished_at or run.started_at)
    return same_cases and current and run.status in FINISHED and not run.errors and not changed_criteria(run, candidate)
