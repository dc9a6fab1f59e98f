import pytest
from scripted_server import refusal

RUBRIC = {"type": "rubric", "model": "judge", "question": "Named?", "levels": {0: "None.", 0.3: "Vague.", 1: "Named."}}


@pytest.fixture
def rated(project):
    """A judge that accepts every second case, and people who also reject every tenth."""
    project.cases(
        [{"query": f"q{n}", "expected_response": "a", "people": n % 2 == 0 and n % 10 > 0} for n in range(200)]
    )
    target = project.recorded("app", [1 - n % 2 for n in range(200)], "verdict")
    project.config({"app": target}, {"judge": {"type": "recorded", "output": "verdict"}})
    project.run()


def people(project):
    return project.cli("audit", "latest", "--json").json["people"]["judge"]


def test_a_judge_is_held_against_people(project, rated, review):
    review("--sample", "200", "--labels-from", "people")
    found = people(project)
    assert found["confusion"] == {"good": {"good": 80, "bad": 20}, "bad": {"good": 0, "bad": 100}}
    assert (found["judge"], found["agreement"], found["kappa"], found["corrected"]["mean"]) == pytest.approx(
        (0.5, 0.9, 0.8, 0.4)
    )


def test_only_labels_that_were_drawn_at_random_correct_the_score(project, rated, review):
    drawn = [one["case_id"] for one in review("--sample", "60", "--seed", "3")["awaiting"]]
    assert len(set(drawn)) == 60
    assert "recorded verdict" not in review(typed="q\n").out
    review("--case", drawn[1], "--label", "bad")
    assert (people(project)["labelled"], people(project)["corrected"]) == (0, None)
    review("--sample", "60", "--seed", "3", "--labels-from", "people")
    before = people(project)
    assert before["labels_alone"]["low"] < before["corrected"]["low"] < 0.4 < before["corrected"]["high"]
    project.table("more.csv", [{"case_id": f"c{n}", "label": "bad"} for n in range(200) if f"c{n}" not in drawn])
    review("--from", "more.csv")
    assert people(project) == before | {"not_random": 140}


def test_chosen_labels_do_not_creep_in_through_samples_that_nobody_finished(project, rated, review):
    project.table("chosen.csv", [{"case_id": f"c{n}", "label": "good"} for n in range(200) if n % 4])
    review("--from", "chosen.csv")
    for seed in range(8):
        review("--sample", "50", "--seed", seed)
    assert people(project)["corrected"] is None


def test_a_reviewer_of_a_recorded_verdict_sees_the_answer_and_not_the_verdict(project, review):
    project.cases(1)
    project.table("app.csv", [{"id": "c0", "response": "The answer.", "grade": "0.625", "why": "Too short."}])
    target = {"type": "recorded", "path": "app.csv", "outputs": {name: name for name in ("response", "grade", "why")}}
    project.config({"app": target}, {"judge": {"type": "recorded", "output": "grade", "reason": "why"}})
    project.run()
    review("--sample", "1", "--to", "sheet.csv")
    for shown in (review(typed="q\n").out.partition("[g]ood")[0], (project.path / "sheet.csv").read_text()):
        assert [text in shown for text in ("The answer.", "0.625", "Too short.")] == [True, False, False]


@pytest.fixture
def judged(project, server):
    def judge(seen):
        if "<assessment" in seen.prompt:
            return {"reason": "It says so.", "level": "0.3" if "vague" in seen.prompt else "1"}
        return {
            "reason": "Nine vague mentions." if "many" in seen.prompt else "All named.",
            "missing": "",
            "level": "1",
        }

    def write(**options):
        server.script = judge
        project.cases(3)
        models = {"judge": {"model": "judge", "base_url": server.url}, "app": {"model": "app", "base_url": server.url}}
        target = options.pop("target", None) or project.recorded("app", ["good report", "many reports", ""])
        project.config({"app": target}, {"sources": RUBRIC | options}, models=models)

    return write


def test_a_second_judge_finds_the_score_that_its_own_reason_belies(project, server, judged):
    judged()
    project.run()
    audit = project.cli("audit", "latest", "--json").json
    (finding,) = audit["findings"]
    assert (finding["kind"], finding["cases"], audit["reasons_checked"]) == ("reason_mismatch", ["c1"], {"sources": 2})
    assert not any("report" in seen.prompt or "question" in seen.prompt for seen in server.seen[2:])
    server.script = lambda seen: refusal(401)
    assert "Reason mismatch: sources" in project.cli("audit", "latest").out
    assert project.cli("audit", "latest", "--model", "app").exit == 3


def test_a_missed_example_stops_the_run_before_the_target_is_called(project, server, judged):
    examples = [{"response": "good report", "level": 1}, {"output": "many reports", "level": 0.3}]
    judged(examples=examples, target={"type": "model", "model": "app"})
    ended = project.run(exit=1).json
    assert (ended["runs"], server.asked) == ([], [])
    assert ended["missed_examples"][0]["message"].startswith("sources gives its example 2 the level 1, not 0.3.")
    judged(examples=examples[:1])
    assert project.run().counts("sources") == (3, 0, 0, 0)
    judged(examples=[{"response": "a", "level": 0.5}])
    assert "The levels are: 0, 0.3, 1" in project.refused()
