"""Seeded simulations of how often a verdict is wrong, and how often an interval holds the truth."""

import argparse

import numpy as np
from scipy import special, stats

from benchwright.analysis.calibration import corrected_mean
from benchwright.analysis.sensitivity import sensitivity
from benchwright.analysis.statistics import ALPHA, estimate_difference, estimate_mean, holm, sign_flip_p

RATES = (0.5, 0.7, 0.85, 0.95, 0.7)
"""Five criteria. The last gives partial credit."""
STEADINESS = 0.7
"""The share of a score's variance that is the case's own difficulty, which both runs meet."""


def run_pair(chance, cases, grouped, rate, change=0.0, partial=False):
    """Scores of two runs with true means `rate` and `rate + change`. A group's phrasings mostly move together."""
    groups = np.repeat(np.arange(cases), chance.integers(1, 5, cases) if grouped else 1)[:cases]

    def normal():
        return np.sqrt(0.8) * chance.normal(size=cases)[groups] + np.sqrt(0.2) * chance.normal(size=cases)

    def scores(mean):
        level = np.sqrt(STEADINESS) * difficulty + np.sqrt(1 - STEADINESS) * normal()
        shares = (mean - 0.2, mean, mean + 0.2) if partial else (mean,)
        return np.mean([level < special.ndtri(share) for share in shares], axis=0)

    difficulty = normal()
    return scores(rate), scores(rate + change), groups


def five_criteria(chance, cases, grouped, change=0.0, changed=0):
    return [run_pair(chance, cases, grouped, rate, change * (at == changed), at == 4) for at, rate in enumerate(RATES)]


def clear(criteria):
    return np.array(holm([sign_flip_p(after - before, groups) for before, after, groups in criteria])) < ALPHA


def false_alarms(cases, grouped, trials):
    chance = np.random.default_rng(1)
    return np.mean([clear(five_criteria(chance, cases, grouped)).any() for _ in range(trials)])


def coverage(cases, grouped, trials):
    """The lowest among the criteria: of a score's interval, and of a change's with a true one of 0, -0.05 and -0.15."""
    chance, of_scores, of_changes = np.random.default_rng(2), [], []
    for at, rate in enumerate(RATES):
        for change in (0, -0.05, -0.15):
            pairs = [run_pair(chance, cases, grouped, rate, change, at == 4) for _ in range(trials)]
            means = (estimate_mean(before, groups) for before, _, groups in pairs)
            differences = (estimate_difference(after - before, groups) for before, after, groups in pairs)
            of_scores.append(np.mean([found.low <= rate <= found.high for found in means]))
            of_changes.append(np.mean([found.low <= change <= found.high for found in differences]))
    return min(of_scores), min(of_changes)


def power(cases, criterion, change, trials):
    """Ours, and that of a paired t-test with Holm's correction."""
    chance, found = np.random.default_rng(3), []
    for _ in range(trials):
        criteria = five_criteria(chance, cases, False, change, criterion)
        by_t = holm([stats.ttest_rel(after, before).pvalue for before, after, _ in criteria])
        found.append((clear(criteria)[criterion], by_t[criterion] < ALPHA))
    return np.mean(found, axis=0)


def power_at_the_detectable_change(cases, grouped, trials):
    chance, said = np.random.default_rng(4), []
    for _ in range(50):
        before, after, groups = five_criteria(chance, cases, grouped)[0]
        said.append(sensitivity(after - before, estimate_difference(after - before, groups), len(RATES)).change or 1)
    if (change := np.median(said)) >= RATES[0]:  # The score cannot fall so far.
        return change, np.nan
    return change, np.mean([clear(five_criteria(chance, cases, grouped, -change))[0] for _ in range(trials)])


def correction(labels, rate, agreement, trials, cases=1500):
    """Coverage of the people's rate, and the width beside that of the labels alone. The judge is too lenient."""
    chance, found = np.random.default_rng(5), []
    for _ in range(trials):
        people = (chance.random(cases) < rate).astype(float)
        judge = np.where(chance.random(cases) < (1 - agreement) * np.where(people, 0.5, 1.5), 1 - people, people)
        sample = chance.choice(cases, labels, replace=False)
        both = corrected_mean(people[sample], judge[sample], judge, np.arange(cases))
        alone = stats.binomtest(int(people[sample].sum()), labels).proportion_ci(method="wilson")
        found.append((both.low <= rate <= both.high, (both.high - both.low) / (alone.high - alone.low)))
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    print("cases  groups  false alarms  score covered  change covered  detectable  found")
    for cases in (15, 50, 500):
        for grouped in (False, True):
            alarms, (scores, changes) = false_alarms(cases, grouped, trials), coverage(cases, grouped, trials)
            change, found = power_at_the_detectable_change(cases, grouped, trials // 4)
            figures = f"{alarms:12.1%}  {scores:13.1%}  {changes:14.1%}  {change:10.3f}  {found:5.0%}"
            print(f"{cases:5}  {'yes' if grouped else 'no':6}  {figures}", flush=True)
    for criterion, change in ((0, -0.06), (0, -0.08), (3, -0.03), (3, -0.045), (4, -0.04)):
        ours, by_t = power(500, criterion, change, trials)
        print(f"Power at 500 cases, rate {RATES[criterion]} and change {change}: {ours:.1%}, t-test {by_t:.1%}")
    for labels, rate, agreement in ((30, 0.9, 0.95), (150, 0.55, 0.85), (150, 0.9, 0.98), (150, 0.5, 0.5)):
        covered, width = correction(labels, rate, agreement, trials)
        print(f"{labels} labels, rate {rate}, agreement {agreement}: covered {covered:.1%}, width x{width:.2f}")


if __name__ == "__main__":
    main()
