"""What is worth knowing about the criteria themselves, as far as that takes no model."""

from itertools import combinations, islice

import numpy as np
from pydantic import BaseModel

from benchwright.analysis.pairing import PAIRWISE, Paired, Pairing
from benchwright.analysis.statistics import ALPHA, NOISE, Floats, rank_correlation, special
from benchwright.store.scores import SCORED
from benchwright.store.stored_run import StoredRun
from benchwright.text import as_text, count

SHOWN_CASES = 5
FEWEST_CASES = 10
"""On fewer, a pattern says nothing."""
SATURATED = 0.95
FOLLOWS_LENGTH = 0.4
MEASURED_OUTPUTS = 5000
MODEST = 2
"""A weight may be multiplied or divided by this."""


class Finding(BaseModel):
    kind: str
    criteria: list[str]
    message: str
    advice: str = ""
    cases: list[str] = []
    """Ids of those that show it best."""


def opposing_criteria(pairing: Pairing, verdicts: dict[str, str]) -> list[Finding]:
    """The clearest pairs first. Each names a new criterion, or thirty that moved would give hundreds of findings."""
    changes = {name: _by_row(paired, pairing) for name, paired in pairing.criteria.items() if name != PAIRWISE}
    of_groups = {name: np.bincount(pairing.groups, side).astype(float) for name, side in changes.items()}

    def apart(names: tuple[str, str]) -> bool:
        return {verdicts[name] for name in names} == {"improved", "regressed"}

    def clearness(names: tuple[str, str]) -> tuple[bool, float]:
        return not apart(names), float(np.einsum("i,i", *(changes[name] for name in names)))

    pairs, findings, named = sorted(combinations(changes, 2), key=clearness), [], set[str]()
    for names in (names for names in pairs if not named.issuperset(names)):
        one, other = (changes[name] for name in names)
        if apart(names):
            up, down = sorted(names, key=verdicts.__getitem__)
            rose, fell = (pairing.criteria[name].score.provisional.mean() for name in (up, down))
            message = f"{up} rose by {rose:.3f} while {down} fell by {-fell:.3f}, which an average hides."
        elif (against := int((one * other < -NOISE).sum())) and (
            _run_against(*(of_groups[name] for name in names)) < ALPHA / len(pairs)
        ):
            both = count(int((np.abs(one * other) > NOISE).sum()), "case")
            message = f"{' and '.join(names)} moved against each other in {against:,} of the {both} where both moved."
        else:
            continue
        named.update(names)
        telling = np.lexsort((-np.abs(one - other), one * other))[:SHOWN_CASES]
        findings.append(
            Finding(
                kind="opposing_criteria",
                criteria=list(names),
                message=message,
                advice="Read both reasons on these cases. If one rewards what the other punishes, reword it, "
                "and score both runs again with `run --outputs-from`.",
                cases=[pairing.candidate.scores.case_ids[row] for row in telling if one[row] or other[row]],
            )
        )
    return findings


def weight_sensitive(pairing: Pairing, verdicts: dict[str, str]) -> list[Finding]:
    """Only where some change is clear: the sign of mere noise flips too, and means nothing."""
    weights = pairing.weights
    parts = {name: weight * pairing.criteria[name].score.provisional.mean() for name, weight in weights.items()}
    tipping = {name: 1 - sum(parts.values()) / part for name, part in parts.items() if abs(part) > NOISE}
    tipping = {name: factor for name, factor in tipping.items() if 1 / MODEST < factor < MODEST}
    if not tipping or all(verdicts[name] == "no_clear_change" for name in weights):
        return []
    name = min(tipping, key=lambda name: abs(np.log(tipping[name])))
    above, below = ("rises", "falls") if parts[name] > 0 else ("falls", "rises")
    paired = pairing.criteria[name]
    return [
        Finding(
            kind="weight_sensitive",
            criteria=sorted(tipping, key=lambda other: other != name),
            message=f"The overall score {above} if {name} weighs more than {weights[name] * tipping[name]:.3g}, "
            f"and {below} if it weighs less. Its weight is {weights[name]:g}.",
            advice="Go by the criteria and not by the overall score, or settle the weights before you look.",
            cases=[paired.case_ids[at] for at in np.argsort(-np.sign(parts[name]) * paired.score.provisional)[:3]],
        )
    ]


def saturated(*runs: StoredRun) -> list[Finding]:
    """In all of the runs, of which the last names the cases."""
    findings, scores = [], runs[-1].scores
    for column, name in enumerate(scores.criteria):
        sides = [(run.scores, run.scores.criteria.index(name)) for run in runs if name in run.scores.criteria]
        given = np.concatenate([side.score[..., at][side.status[..., at] == SCORED] for side, at in sides])
        results = sum(int(side.applies(at).sum()) for side, at in sides)
        values, times = np.unique(given, return_counts=True)
        if len(given) >= FEWEST_CASES * len(sides) and times.max() >= SATURATED * results:
            usual = values[times.argmax()]
            rows = np.flatnonzero(((scores.score == usual) & (scores.status == SCORED))[..., column].any(axis=1))
            findings.append(
                Finding(
                    kind="saturated",
                    criteria=[name],
                    message=f"{name} gives {times.max() / results:.0%} of the outputs a score of {usual:.3g}, "
                    "so it no longer tells them apart.",
                    advice="Keep it as a guard with weight 0, or add harder cases or stricter levels."
                    if usual > 0.5
                    else "Check that it reads the right output, and that an answer can meet it.",
                    cases=[scores.case_ids[row] for row in rows[:3]],
                )
            )
    return findings


def length_bias(stored: StoredRun) -> list[Finding]:
    """Of judges and raters only. A rule that counts letters follows length by design."""
    if not (names := [name for name, definition in stored.run.definitions.items() if definition.is_opinion]):
        return []
    scores, findings = stored.scores, []
    all_groups = scores.group_numbers
    responses = (as_text(outputs.get("response")) for outputs in islice(stored.outputs(), MEASURED_OUTPUTS))
    lengths = np.array(list(map(len, responses)), np.float64)
    rows = np.arange(len(lengths)) // stored.run.repetitions
    for name in names:
        status, score = (
            of[..., scores.criteria.index(name)].ravel()[: len(lengths)]
            for of in (scores.automatic_status, scores.automatic_score)
        )
        usable = np.flatnonzero((status == SCORED) & (lengths > 0))
        groups = len(set(all_groups[rows[usable]]))
        if groups < FEWEST_CASES:
            continue
        correlation, p = rank_correlation(lengths[usable], score[usable].astype(float), groups)
        if abs(correlation) >= FOLLOWS_LENGTH and p < ALPHA / 5 / len(names):
            by_length = rows[usable[np.argsort(-lengths[usable], kind="stable")]]
            findings.append(
                Finding(
                    kind="length_bias",
                    criteria=[name],
                    message=f"{name} gives {'longer' if correlation > 0 else 'shorter'} responses higher scores "
                    f"(rank correlation {correlation:+.2f}).",
                    advice="Read the longest and the shortest. If length alone earns the difference, "
                    "describe in the levels what must be said, and not how much.",
                    cases=[scores.case_ids[row] for row in dict.fromkeys([*by_length[:2], *by_length[-2:]])],
                )
            )
    return findings


def _by_row(paired: Paired, pairing: Pairing) -> Floats:
    """The changes that are known, for each of the candidate's cases. An error on both criteria is no pattern."""
    changes = np.zeros(len(pairing.groups))
    changes[paired.rows] = np.where(paired.score.best - paired.score.worst < NOISE, paired.score.provisional, 0)
    return changes


def _run_against(one: Floats, other: Floats) -> float:
    """A one-sided p: a sign test on the groups in which both moved, or their rank correlation where that is strong."""
    both = np.abs(one * other) > NOISE
    moved, against = int(both.sum()), int((one * other < -NOISE).sum())
    if not against:
        return 1.0
    p = float(special().bdtrc(against - 1, moved, 0.5)) if against >= 0.7 * moved else 1.0
    if moved < 2 * FEWEST_CASES:
        return p
    # Ranking is what takes time, and so many groups settle it.
    some = np.flatnonzero(both)[:: 1 + moved // MEASURED_OUTPUTS]
    correlation, by_rank = rank_correlation(one[some], other[some], len(some))
    return min(p, by_rank if correlation <= -0.5 else 1.0)
