from types import SimpleNamespace

import pytest

from benchwright.config.endpoints import BudgetOptions
from benchwright.evaluation.sharing import split, successor


def shards(cases, number, **budget):
    return split([SimpleNamespace(id="run", cases=cases)], number, BudgetOptions(**budget), "parent")


def test_shards_divide_the_cases_and_the_budget_with_nothing_left_over():
    three = shards(10, 3, calls=25, usd=1)
    assert [(one.first, one.stop, one.budget.calls) for one in three] == [(0, 3, 7), (3, 6, 8), (6, 10, 10)]
    assert [one.budget.usd for one in three] == pytest.approx([0.3, 0.3, 0.4])
    assert [(one.first, one.stop, one.budget.calls) for one in shards(2, 5)] == [(0, 1, None), (1, 2, None)]
    assert [one.budget.calls for one in shards(10, 3, calls=1)] == [0, 0, 1]


def test_a_lost_shards_successor_has_what_is_left_of_its_budget():
    (lost,) = shards(10, 1, calls=25, usd=1)
    lost.usage.calls, lost.budgeted_usd = 20, 1.5
    assert (successor(lost).budget.calls, successor(lost).budget.usd) == (5, 0)


def test_without_a_pool_a_config_with_shards_runs_in_one_process_and_says_so(project):
    project.cases(2)
    project.config({"app": project.recorded("app", ["x", "y"])}, shards=2, name="unserved")
    ended = project.run()
    assert (ended.counts("exact"), "ran in one process" in ended.json["warnings"][0]) == ((2, 0, 0, 0), True)
