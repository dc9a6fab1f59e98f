import pytest


def test_a_summary_slices_by_metadata_and_says_whether_phrasings_agree(project):
    topics = ["예금", "예금", "예금", "예금", "대출", "대출"]
    project.cases(
        [{"query": f"q{n}", "expected_response": "a", "주제": t, "intent": n // 2} for n, t in enumerate(topics)]
    )
    keys = {"id": "id", "input": ["query"], "reference": ["expected_response"], "group": ["intent"]}
    project.config({"app": project.recorded("app", ["a", "a", "a", "b", "b", "b"])}, map=keys)
    assert project.run().run["criteria"]["exact"]["phrasings"] == {"agree": 2, "undecided": 0, "disagree": 1}

    shown = project.cli("show", "latest", "--json", "--by", "주제", "--groups").json
    means = {part["value"]: (part["cases"], part["criteria"]["exact"]["mean"]) for part in shown["slices"]["주제"]}
    assert means == {"예금": (4, 0.75), "대출": (2, 0)}
    assert shown["groups"][0] == {"criterion": "exact", "phrasings": "disagree", "scores": {"c2": 1, "c3": 0}}
    text = project.cli("show", "latest", "--by", "주제", "--groups").out
    assert all(part in text for part in ("By 주제", "0.750", "c2 1, c3 0", "agree in 2 of 3 groups, disagree in 1"))
    assert 'Did you mean "intent"' in project.refused("show", "latest", "--by", "intend")


def test_repetitions_report_their_spread(project):
    project.cases([{"query": f"q{n}", "expected_response": "a"} for n in range(2)])
    outputs = [("c0", 1, "a"), ("c0", 2, "a"), ("c1", 1, "a"), ("c1", 2, "b")]
    project.table("out.csv", [{"id": case, "try": n, "response": text} for case, n, text in outputs])
    project.config({"app": {"type": "recorded", "path": "out.csv", "repetition": "try"}}, evaluate={"repetitions": 2})
    summary = project.run().run["criteria"]["exact"]
    assert (summary["spread"], summary["unsteady"], summary["pass_k"]) == (pytest.approx(0.5), 1, [0.75, 0.5])
