"""Gates never guess: one holds or fails only if it does so however pending results and errors turn out."""

from collections.abc import Collection
from typing import Literal

import numpy as np
from pydantic import BaseModel

from benchwright.analysis.comparison import tests
from benchwright.analysis.pairing import PAIRWISE, Changes, Paired, Pairing
from benchwright.analysis.statistics import ALPHA, NOISE, holm
from benchwright.analysis.summary import with_summary
from benchwright.config.gates import Gates
from benchwright.store.run import Run
from benchwright.text import count

Awaited = Literal["review", "errors", "baseline"]


class GateResult(BaseModel):
    run: str
    target: str
    gate: Literal["regression", "min_score", "max_drop"]
    criterion: str | None = None
    outcome: Literal["holds", "fails", "undecided"]
    message: str
    awaits: Awaited | None = None
    """What would decide it."""


class _Ruling(BaseModel):
    outcome: Literal["holds", "fails", "undecided"]
    message: str
    awaits: Awaited | None = None


_NOTHING_SCORED = _Ruling(outcome="fails", message="Nothing was scored.")
_NO_BASELINE = _Ruling(
    outcome="undecided",
    message="There is no baseline yet, so a regression could not have been seen.",
    awaits="baseline",
)


def check_gates(gates: Gates, run: Run, pairing: Pairing | None) -> list[GateResult]:
    rulings: list[tuple[str, str | None, _Ruling]] = []
    if gates.regression:
        ruling = (
            _unless_outdated(_regression(pairing), pairing, [*run.definitions, PAIRWISE]) if pairing else _NO_BASELINE
        )
        rulings.append(("regression", None, ruling))
    for name, least in gates.min_score.items():
        if name in run.criteria:
            ruling = _min_score(run, name, least)
        elif pairing and pairing.duel:
            ruling = _unless_outdated(_min_score(with_summary(pairing.duel), name, least), pairing, [name])
        else:
            ruling = _no_duel(pairing)
        rulings.append(("min_score", name, ruling))
    for name, most in gates.max_drop.items():
        if pairing and (name in run.criteria or pairing.duel):
            ruling = _unless_outdated(_max_drop(pairing.criteria.get(name), most), pairing, [name])
        else:
            ruling = _no_duel(pairing)
        rulings.append(("max_drop", name, ruling))
    return [
        GateResult.model_validate(
            {"run": run.id, "target": run.target, "gate": gate, "criterion": name, **vars(ruling)}
        )
        for gate, name, ruling in rulings
    ]


def _no_duel(pairing: Pairing | None) -> _Ruling:
    message = f"No judge has compared these two runs ({PAIRWISE}). `run --outputs-from` with --baseline has it done."
    return _Ruling(outcome="undecided", message=message, awaits="baseline") if pairing else _NO_BASELINE


def _unless_outdated(ruling: _Ruling, pairing: Pairing, criteria: Collection[str]) -> _Ruling:
    """A gate does not hold on the little that can still be compared."""
    left_out = [name for name in pairing.other_criteria if name in criteria]
    if ruling.outcome == "fails" and ruling is not _NOTHING_SCORED:
        return ruling
    if pairing.candidate.run.pairwise and not pairing.duel and PAIRWISE in criteria:
        return _no_duel(pairing)
    if left_out:
        message = (
            f"The baseline was not scored by today's {', '.join(left_out)}. "
            "`run --outputs-from` with --baseline has it done."
        )
    elif pairing.mostly_changed:
        message = f"Most cases changed since the baseline: only {pairing.cases:,} can be compared."
    else:
        return ruling
    return _Ruling(outcome="undecided", message=message, awaits="baseline")


def _min_score(run: Run, criterion: str, least: float) -> _Ruling:
    summary = run.criteria[criterion]
    if summary.at_least is None or summary.at_most is None:
        return _NOTHING_SCORED
    found = f"The score is {_between(summary.at_least, summary.at_most)}, and must be {least:g} or more."
    if summary.at_least >= least - NOISE:
        return _Ruling(outcome="holds", message=found)
    if summary.at_most < least - NOISE:
        return _Ruling(outcome="fails", message=found)
    return _undecided(found, summary.pending, summary.errors)


def _max_drop(paired: Paired | None, most: float) -> _Ruling:
    if not paired or not paired.case_ids:
        return _NOTHING_SCORED
    worst, best = float(paired.score.worst.mean()), float(paired.score.best.mean())
    found = f"The change is {_between(worst, best, '+')}, and the score may fall by {most:g}."
    if worst >= -most - NOISE:
        return _Ruling(outcome="holds", message=found)
    if best < -most - NOISE:
        return _Ruling(outcome="fails", message=found)
    return _undecided(found, paired.pending, paired.errors, paired.baseline_errors)


def _regression(pairing: Pairing) -> _Ruling:
    """The test only grows surer of a fall as a case's change sinks, so its two extremes bound every outcome."""
    if not (tested := tests(pairing)):
        return _NOTHING_SCORED
    names = [name for name, _ in tested]
    worst = [changes.tested(changes.worst) for changes in tested.values()]
    best = [changes.tested(changes.best) for changes in tested.values()]
    # The correction ties the criteria together, so each is tried with the others at their most and least helpful.
    smallest = [min(low[1], high[1]) for low, high in zip(worst, best, strict=True)]
    largest = [1.0 if low[0] < 0 < high[0] else max(low[1], high[1]) for low, high in zip(worst, best, strict=True)]

    def falling(outcomes: list[tuple[float, float]], others: list[float]) -> list[str]:
        return list(
            dict.fromkeys(
                names[index]
                for index, (total, p) in enumerate(outcomes)
                if total < 0 and holm([*others[:index], p, *others[index + 1 :]])[index] < ALPHA
            )
        )

    if surely := falling(best, largest):
        return _Ruling(outcome="fails", message=f"Significantly worse: {', '.join(surely)}.")
    if not (possibly := falling(worst, smallest)):
        if not any(paired.case_ids for paired in pairing.criteria.values()):
            return _NOTHING_SCORED
        return _Ruling(outcome="holds", message="No criterion is significantly worse." + _too_small(tested.values()))
    # The others count only through the correction, so they are named only if these have nothing open themselves.
    criteria = [pairing.criteria[name] for name in possibly]
    if not any(paired.pending or paired.errors or paired.baseline_errors for paired in criteria):
        criteria = list(pairing.criteria.values())
    return _undecided(
        f"May be significantly worse: {', '.join(possibly)}.",
        sum(paired.pending for paired in criteria),
        sum(paired.errors for paired in criteria),
        sum(paired.baseline_errors for paired in criteria),
    )


def _too_small(tested: Collection[Changes]) -> str:
    groups = max(int(np.count_nonzero(np.bincount(changes.groups))) for changes in tested)
    if len(tested) * 2.0 ** (1 - groups) < ALPHA:
        return ""
    return f" On {count(groups, 'distinct question')}, none could be: add cases, or a max_drop gate."


def _undecided(found: str, pending: int, errors: int, baseline_errors: int = 0) -> _Ruling:
    causes = [
        cause
        for number, cause in (
            (pending, count(pending, "pending result")),
            (errors, count(errors, "error")),
            (baseline_errors, f"{count(baseline_errors, 'error')} in the baseline"),
        )
        if number
    ]
    awaits: Awaited = "review" if pending > errors + baseline_errors else "errors"
    return _Ruling(outcome="undecided", message=f"{found} It depends on {' and '.join(causes)}.", awaits=awaits)


def _between(low: float, high: float, sign: str = "") -> str:
    return f"{low:{sign}.3f}" if high - low < NOISE else f"between {low:{sign}.3f} and {high:{sign}.3f}"
