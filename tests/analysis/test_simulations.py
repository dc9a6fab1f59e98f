"""Small versions of benchmarks/verdicts.py. The margins are three standard errors of so few trials."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

simulate = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "verdicts.py")))


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("cases", [15, 50, 500])
def test_no_change_is_seldom_called_one_and_intervals_hold_the_truth(cases, grouped):
    assert simulate.false_alarms(cases, grouped, 200) <= 0.05 + 0.046
    assert min(simulate.coverage(cases, grouped, 150)) >= 0.95 - 0.053


def test_power_is_near_a_t_tests_and_the_detectable_change_is_detected():
    ours, by_t = simulate.power(500, 0, -0.06, 150)
    assert 0.3 < by_t < ours + 0.05
    assert simulate.power_at_the_detectable_change(500, False, 150)[1] == pytest.approx(0.8, abs=0.1)


def test_a_judge_narrows_the_interval_of_peoples_labels_without_biasing_it():
    covered, width = simulate.correction(150, 0.55, 0.85, 200)
    assert (covered >= 0.93, width < 0.8) == (True, True)
