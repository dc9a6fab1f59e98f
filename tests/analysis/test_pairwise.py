import json
import re
import shutil

import pytest


def judge(seen):
    """Prefers "fine" to anything, and between two others the first."""
    a, b = (re.search(rf"<response-{side}-\w+>\n(.*)", seen.prompt)[1] for side in "AB")
    return "%%%" if "garbled" in a + b else {"reason": "Plainly.", "winner": "B" if "fine" in b else "A"}


@pytest.fixture
def duel(project, server):
    server.script = judge

    def duel(pairs, gates=None, **options):
        project.cases([{"query": f"q{n}", "expected_response": "x", "kind": n % 2} for n in range(len(pairs))])
        targets = {side: project.recorded(side, [pair[at] for pair in pairs]) for at, side in enumerate(["old", "new"])}
        compare = {
            "baseline": "old",
            "pairwise": {"model": "judge", "question": "Which helps?"} | options,
            "gates": gates or {},
        }
        project.config(targets, models={"judge": {"model": "judge", "base_url": server.url}}, compare=compare)

    return duel


def test_it_is_judged_blind_in_both_orders_and_disagreement_is_a_tie(project, server, duel):
    duel([("poor", "fine"), ("poor", "fine"), ("fine", "poor"), ("poor", "bad"), ("same", "same")])
    assert project.cli("check", "demo.yaml", "--json").json["estimate"]["calls"] == 10
    comparison = project.run().comparison
    counts = {name: comparison["pairwise"][name] for name in ("wins", "ties", "losses", "flips", "mean")}
    assert counts == {"wins": 2, "ties": 2, "losses": 1, "flips": 1, "mean": 0.6}
    assert comparison["pairwise"]["low"] < 0.5 < comparison["pairwise"]["high"]
    assert len(server.seen) == 8
    assert not any(re.search("old|new|baseline|candidate", seen.prompt) for seen in server.seen)
    assert (
        project.cli("compare", comparison["baseline"], comparison["candidate"], "--json").json["pairwise"]
        == comparison["pairwise"]
    )
    assert project.case("c3", comparison["pairwise"]["run"])["results"]["pairwise"]["label"] == "flip"
    assert [run["target"] for run in project.cli("runs", "--json").json["runs"]] == ["new", "old"]


def test_it_is_gated_like_a_criterion(project, duel):
    duel(
        [("fine", "poor"), ("poor", "fine")] * 8,
        {"min_score": {"pairwise": 0.4}, "max_drop": {"pairwise": 0.5}},
        where={"kind": 0},
    )
    ended = project.run(exit=1)
    assert [gate["outcome"] for gate in ended.json["gates"]] == ["fails"] * 3
    assert (ended.comparison["verdict"], ended.comparison["pairwise"]["losses"]) == ("regressed", 8)
    assert ended.comparison["criteria"]["pairwise"]["worst_cases"][0]["candidate"]["outputs"] == {"response": "poor"}


def test_a_failing_judge_leaves_the_gate_undecided_and_resuming_asks_only_what_failed(project, server, duel):
    duel([("poor", "fine")] + [("garbled", f"fine {n}") for n in range(9)])
    ended = project.run(exit=3)
    assert (ended.comparison["pairwise"]["errors"], ended.json["gates"][0]["outcome"]) == (9, "undecided")
    server.script, asked = lambda seen: {"reason": "Alike.", "winner": "tie"}, len(server.seen)
    assert project.run("--resume").comparison["pairwise"]["wins"] == 1
    assert len(server.seen) - asked == 18


def test_resuming_finds_the_pairs_that_failed_for_any_of_several_candidates(project, server, duel):
    duel([("poor", "fine")] + [("poor", f"garbled {n}") for n in range(3)])
    third = ("--set", f"evaluate.targets.third={json.dumps(project.recorded('third', ['fine'] * 4))}")
    project.run(*third, exit=3)
    server.script = lambda seen: {"reason": "Alike.", "winner": "tie"}
    assert [one["pairwise"]["errors"] for one in project.run("--resume", *third).json["comparisons"]] == [0, 0]
    assert "no unfinished run" in project.refused("run", "demo.yaml", "--resume", *third)


def test_a_run_file_is_judged_against_on_a_machine_with_no_workspace(project, duel):
    duel([("fine", "poor")] * 7)
    project.run("--target", "old")
    project.cli("export", "latest", "--to", "old.parquet")
    shutil.rmtree(project.workspace)
    preferences = project.run("--target", "new", "--baseline", "old.parquet", exit=1).comparison["pairwise"]
    assert preferences["losses"] == 7
    assert project.cli("compare", "old.parquet", "latest", "--json").json["pairwise"] == preferences
    assert "not a run of a target" in project.refused("approve", preferences["run"])
