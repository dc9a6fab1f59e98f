"""Finding the runs that `--resume` continues, and whether it may."""

from itertools import groupby, takewhile

from benchwright.errors import UserError
from benchwright.evaluation.baselines import changed_criteria
from benchwright.store.run import FINISHED, Run
from benchwright.store.store import Store


def has_work_left(run: Run) -> bool:
    return run.status not in FINISHED or run.errors > 0


def last_unfinished(pipeline: str, config_file: str, targets: set[str], store: Store) -> list[Run]:
    """The runs of one command. The latest command also counts if it finished with a few errors, or uncompared."""
    latest: list[Run] = []
    own = (run for run in store.runs(pipeline) if run.config_file == config_file)
    for number, (_, group) in enumerate(groupby(own, key=lambda run: run.invocation)):
        runs = list(group)
        if any(run.status not in FINISHED for run in runs) or (number == 0 and any(map(has_work_left, runs))):
            return runs
        latest = latest or runs
        if (
            {run.target for run in runs if not run.outputs_from} >= targets
            and not any(run.limited for run in runs)
            and not _lacks_its_baseline(runs, store)
        ):
            break  # Whatever was left unfinished before has been done anew.
        if number == 0 and _lacks_its_baseline(runs, store):
            return runs
    if any(run.gates and not run.baseline for run in latest):
        return latest
    last = f" The last one has ended: `benchwright show {latest[0].id}`." if latest else ""
    raise UserError(f"{config_file} has no unfinished run. Run it without --resume.{last}")


def _lacks_its_baseline(runs: list[Run], store: Store) -> bool:
    """Whether the command has yet to score a baseline again, or to judge pairs. Each try at that is a run."""
    stand_ins = store.runs(runs[0].pipeline, stand_ins=True)
    own = list(takewhile(lambda run: run.started_at >= runs[-1].started_at, stand_ins))
    last_tries = {
        (run.target, bool(run.baseline)): run for run in reversed(own) if run.invocation == runs[0].invocation
    }
    return any(map(has_work_left, last_tries.values()))


def changes_since(earlier: Run, now: Run) -> str:
    """What would make its results of two kinds, if anything."""
    changes = [f"the criterion {name}" for name in changed_criteria(earlier, now) + changed_criteria(now, earlier)]
    if earlier.benchmark.version != now.benchmark.version:
        changes.append("the benchmark")
    if earlier.repetitions != now.repetitions:
        changes.append("evaluate.repetitions")
    if earlier.target_fingerprint != now.target_fingerprint:
        changes.append(f"the target {earlier.target} (its options or its code)")
    return ", ".join(dict.fromkeys(changes))


def check_unchanged(earlier: Run, now: Run) -> None:
    if changes := changes_since(earlier, now):
        raise UserError(
            f"run {earlier.id} cannot be resumed, because its results would be of two kinds. "
            f"Changed since it began: {changes}. Undo that, or run without --resume."
        )
