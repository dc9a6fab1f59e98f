import shutil
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def compared(project):
    """Each side is a list of scores for each criterion."""

    def compared(before, after, *, responses=None, weights=None, metadata=None, exit=0):
        size = len(next(iter(after.values())))
        project.cases(
            [{"query": f"q{n}", "expected_response": "a"} | (metadata[n] if metadata else {}) for n in range(size)]
        )
        targets = {}
        for side, scores in (("old", before), ("new", after)):
            rows = [{"id": f"c{n}", "response": responses[n] if responses else "r"} for n in range(size)]
            project.table(
                f"{side}.csv", [row | {name: scores[name][n] for name in scores} for n, row in enumerate(rows)]
            )
            targets[side] = {
                "type": "recorded",
                "path": f"{side}.csv",
                "outputs": {n: n for n in ["response", *scores]},
            }
        criteria = {
            name: {"type": "recorded", "output": name, "weight": (weights or {}).get(name, 1)} for name in after
        }
        project.config(targets, criteria, compare={"baseline": "old", "gates": {"regression": False}})
        return project.run(exit=exit).comparison

    return compared


def found(comparison):
    return {finding["kind"]: finding for finding in comparison["findings"]}


def test_the_lost_week_takes_one_run(project):
    shutil.copytree(Path(__file__).parents[2] / "configs", "configs")
    ended = project.cli("run", "configs/lost-week.yaml", "--summary", "summary.md")
    assert "Mixed: broad is better than named on breadth, worse on attribution." in ended.out
    assert "a change of +0.000" in ended.out
    assert "Opposing criteria: breadth, attribution" in ended.out
    assert "### Opposing criteria: breadth, attribution" in (project.path / "summary.md").read_text()
    findings = found(project.cli("audit", "latest", "--json").json)
    assert set(findings["opposing_criteria"]["criteria"]) == {"breadth", "attribution"}
    assert (len(findings["opposing_criteria"]["cases"]), "weight_sensitive" in findings) == (5, True)


def test_criteria_that_run_against_each_other_case_by_case_are_found_though_neither_mean_moves(compared):
    flat = [0.5] * 24
    comparison = compared({"a": flat, "b": flat}, {"a": [0.2, 0.8] * 12, "b": [0.8, 0.2] * 12})
    assert comparison["verdict"] == "no_clear_change"
    assert list(found(comparison)) == ["opposing_criteria"]
    assert "in 24 of the 24 cases" in comparison["findings"][0]["message"]


def test_many_criteria_that_move_apart_are_each_named_without_listing_every_pair(compared):
    before = {f"k{n}": [n % 2] * 12 for n in range(8)}
    comparison = compared(before, {name: [1 - scores[0]] * 12 for name, scores in before.items()})
    pairs = [finding["criteria"] for finding in comparison["findings"] if finding["kind"] == "opposing_criteria"]
    assert (len(pairs) < 8, {name for pair in pairs for name in pair}) == (True, set(before))


def test_the_weight_that_tips_the_overall_score_is_named_only_if_it_is_near(compared):
    level = np.tile([0.4, 0.5, 0.6], 4)
    before, after = {"up": level, "down": level}, {"up": level + 0.3, "down": level - 0.2}
    comparison = compared(before, after)
    assert comparison["overall"]["difference"] == pytest.approx(0.05)
    assert "1.5" in (message := found(comparison)["weight_sensitive"]["message"]) or "0.667" in message
    comparison = compared(before, after, weights={"up": 3})
    assert comparison["overall"]["difference"] == pytest.approx((3 * 0.3 - 0.2) / 4)
    assert "weight_sensitive" not in found(comparison)


def test_length_bias_and_saturation_are_found_and_noise_is_not(compared):
    chance = np.random.default_rng(0)
    lengths = chance.permutation(40)

    def side():
        return {"long": (lengths + 20 * chance.random(40)) / 60, "full": [1] * 40, "noise": chance.random(40)}

    findings = found(compared(side(), side(), responses=["가" * (length + 1) for length in lengths]))
    assert {kind: one["criteria"] for kind, one in findings.items()} == {"length_bias": ["long"], "saturated": ["full"]}
    assert findings["length_bias"]["cases"][0] == f"c{lengths.argmax()}"
    assert findings["saturated"]["message"].startswith("full gives 100% of the outputs a score of 1,")


def test_a_comparison_says_where_the_change_sits_and_what_it_could_have_detected(project, compared):
    metadata = [{"주제": "대출" if n < 8 else "예금", "parity": n % 2} for n in range(40)]
    before = {"a": [1] * 40, "b": [1, 0] * 20}
    comparison = compared(before, before | {"a": [0] * 8 + [1] * 32}, metadata=metadata)
    a, b = comparison["criteria"].values()
    assert a["slices"] == [{"key": "주제", "value": "대출", "cases": 8, "difference": -1, "elsewhere": 0}]
    # Seven of 40 must fall for p under 0.05 / 2, which a true share of 0.22 gives four times in five.
    assert b["detectable"]["change"] == pytest.approx(0.22, abs=0.03)
    assert 40 < b["detectable"]["more_cases"] < 80
    moved = a["worst_cases"][0]
    both = project.cli(
        "compare", comparison["baseline"], comparison["candidate"], "--case", moved["case_id"], "--json"
    ).json
    assert [both[side]["repetitions"][0]["trace_id"] for side in both] == [moved[side]["trace_id"] for side in both]
