"""What may be compared when the cases or the criteria have changed since the baseline."""

import pytest

GOLD = {"type": "exact_match", "keys": {"expected_response": "gold"}}


def outcomes(document):
    return [gate["outcome"] for gate in document["gates"]]


def test_a_gate_on_a_criterion_that_was_left_out_is_undecided(project):
    project.cases(8)
    target, kept = {"app": project.recorded("app", ["a b"] * 8)}, {"kept": {"type": "contains", "value": "a"}}
    project.config(target, kept | {"reworded": {"type": "contains", "value": "a"}})
    first = project.run().run["id"]
    changed = {name: {"type": "contains", "value": "b"} for name in ("reworded", "added")}
    gates = {"max_drop": dict.fromkeys(["kept", "reworded", "added"], 0.1)}
    project.config(target, kept | changed, compare={"gates": gates})
    project.run(exit=4)
    ended = project.cli("compare", first, "latest", "--json")
    assert (ended.exit, outcomes(ended.json)) == (4, ["undecided", "holds", "undecided", "undecided"])


@pytest.mark.parametrize(
    ("ids", "value", "left_out"), [("id", "b", (7, 1, 0)), (None, "a", (0, 8, 7)), (None, "b", (0, 8, 7))]
)
def test_no_gate_holds_on_the_few_cases_that_were_not_reworded(project, ids, value, left_out):
    def write(queries, value):
        project.cases([{"query": query} for query in queries])
        project.config(
            {"app": {"type": "python", "function": "app.py:answer"}},
            {"says": {"type": "contains", "value": value}},
            map={"input": ["query"], "id": ids},
            compare={"baseline": "previous"},
        )

    project.write("app.py", "def answer(inputs):\n    return 'a b'\n")
    write([f"q{n}" for n in range(10)], "a")
    project.run(exit=4)
    write(["q0", "q1", *(f"other {n}" for n in range(7))], value)
    ended = project.run(exit=4)
    assert (ended.comparison["cases"], tuple(ended.comparison["left_out"].values())) == (2, left_out)
    assert "Most cases changed" in ended.json["gates"][0]["message"]


def test_metadata_that_a_criterion_reads_is_part_of_the_case(project):
    def write(golds, author):
        project.cases(
            [{"query": f"q{n}", "expected_response": "", "gold": x, "by": author} for n, x in enumerate(golds)]
        )

    write("aaab", "one")
    project.config({"app": project.recorded("app", "aaaa")}, {"gold": GOLD})
    first = project.run().run["id"]
    for case in ("c2", "c3"):
        project.cli("review", "latest", "--case", case, "--score", "0.5")
    write("aaac", "another")
    comparison = project.run("--baseline", first).comparison
    assert (comparison["cases"], comparison["left_out"]["changed"]) == (3, 1)
    assert [row["score"] for row in project.results()] == [1, 1, 0.5, 0]


def test_a_judge_is_asked_again_about_stored_outputs_when_metadata_that_it_saw_has_changed(project, server):
    server.script = lambda seen: {"reason": "So.", "verdict": "incorrect" if "Busan" in seen.prompt else "correct"}
    project.config(
        {"app": project.recorded("app", ["It is Seoul"])},
        {"right": GOLD | {"type": "golden_answer", "model": "judge"}},
        models={"judge": {"model": "judge", "base_url": server.url}},
    )
    for gold, arguments, mean in (("Seoul", [], 1), ("Busan", ["--outputs-from", "latest"], 0)):
        project.cases([{"query": "q", "expected_response": "", "gold": gold}])
        assert project.run(*arguments).run["criteria"]["right"]["mean"] == mean
