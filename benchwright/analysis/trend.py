"""How each run's scores stand to those of the run before. It is a glance, and no test."""

from collections.abc import Sequence

from benchwright.store.run import FINISHED, Run


def trends(newest_first: Sequence[Run]) -> dict[str, dict[str, float]]:
    """By run id and criterion, since the target's last finished run under the same criterion."""
    last: dict[tuple[object, ...], float] = {}
    found: dict[str, dict[str, float]] = {run.id: {} for run in newest_first}
    for run in (run for run in reversed(newest_first) if run.status in FINISHED):
        for name, summary in run.criteria.items():
            like = run.pipeline, run.target, run.limited and run.cases, name, run.definitions[name].fingerprint
            if summary.mean is not None:
                found[run.id] |= {name: summary.mean - last[like]} if like in last else {}
                last[like] = summary.mean
    return found
