import shutil

import pytest

RIGHT, WRONG = [f"question {n}" for n in range(8)], ["wrong"] * 8


@pytest.fixture
def version(project):
    project.cases(8)

    def version(outputs, *arguments, exit=0, criteria=None, **compare):
        project.config({"app": project.recorded("app", outputs)}, criteria, compare=compare)
        return project.run(*arguments, exit=exit)

    return version


def test_an_empty_workspace_cannot_pass_and_says_how_to_commit_a_baseline(project, version):
    version(RIGHT, exit=4)
    assert "--to baselines/" in project.cli("run", "demo.yaml").out


def test_the_approved_run_stays_the_baseline_until_another_is(project, version):
    first = version(RIGHT, exit=4).run["id"]
    assert project.cli("approve", first[:6]).exit == 0
    version(WRONG, exit=1)
    assert version(WRONG, exit=1).comparison["baseline"] == first
    project.cli("approve", "latest")
    assert version(WRONG).comparison["verdict"] == "no_clear_change"
    assert [run["approved"] for run in project.cli("runs", "--json").json["runs"]] == [False, True, False, False]


def test_previous_passes_over_trials_and_unfinished_runs(version):
    first = version(RIGHT, exit=4, baseline="previous").run["id"]
    version(WRONG, "--limit", "2", baseline="previous")
    version(RIGHT[:4], exit=3, baseline="previous")
    assert version(WRONG, exit=1, baseline="previous").comparison["baseline"] == first


def test_a_run_file_in_git_is_the_baseline_on_a_machine_with_no_workspace(project, version):
    first = version(RIGHT, exit=4, baseline="baselines/").run
    file = project.cli("approve", first["id"], "--to", "baselines", "--json").json["file"]
    shutil.rmtree(project.workspace)
    assert project.cli("show", file, "--json").json == first
    assert not project.workspace.exists()
    assert version(WRONG, exit=1, baseline="baselines").comparison["baseline"] == first["id"]
    version(WRONG, "--baseline", file, exit=1)
    assert project.cli("approve", file).exit == 0
    assert version(RIGHT).comparison["baseline"] == first["id"]


def test_an_unfinished_run_cannot_be_approved(project, version):
    version(RIGHT[:4], exit=3)
    assert "is incomplete" in project.refused("approve", "latest")


def test_changed_cases_are_left_out_and_counted(project, version):
    version(RIGHT, exit=4, baseline="previous")
    project.cases([{"query": text, "expected_response": "new" if n < 6 else text} for n, text in enumerate(RIGHT)])
    comparison = version(RIGHT, baseline="previous", exit=4).comparison  # No gate holds on so few of them.
    assert (comparison["cases"], comparison["left_out"]["changed"]) == (2, 6)
    assert comparison["criteria"]["exact"]["difference"] == 0


def test_no_shared_case_is_an_error_before_anything_runs(project, version):
    version(RIGHT, exit=4, baseline="previous")
    project.cases([{"query": f"other {n}", "expected_response": "x"} for n in range(8)])
    assert "shares no unchanged case" in version(RIGHT, exit=2, baseline="previous").err
    assert len(project.cli("runs", "--json").json["runs"]) == 1


def test_after_a_criterion_changes_the_baseline_is_scored_again_once(project, version):
    first = version(RIGHT, exit=4, criteria={"it": {"type": "contains", "value": "question"}}).run["id"]
    project.cli("approve", first)
    stricter = {"it": {"type": "contains", "value": "answer"}}
    second = version(RIGHT, criteria=stricter)
    comparison = second.comparison
    assert (comparison["baseline"], comparison["criteria"]["it"]["difference"]) == (first, 0)
    assert version(RIGHT, criteria=stricter).comparison["rescored_as"] == comparison["rescored_as"] is not None
    assert project.cli("show", first, "--json").json["criteria"]["it"]["mean"] == 1
    assert project.cli("compare", first, second.run["id"], "--json").json["rescored_as"] == comparison["rescored_as"]
    assert "share no unchanged criterion" in project.refused("compare", second.run["id"], first)


def test_compare_gives_what_run_gave(project, version):
    first = version(RIGHT, exit=4, baseline="previous").run["id"]
    second = version(WRONG, exit=1, baseline="previous")
    compared = project.cli("compare", first, second.run["id"], "--json")
    assert compared.exit == 1
    assert compared.json.items() >= second.comparison.items()


def test_a_baseline_target_that_is_not_run_now_is_its_last_run(project):
    project.cases(8)
    targets = {"old": project.recorded("old", RIGHT), "new": project.recorded("new", WRONG)}
    project.config(targets, compare={"baseline": "old"})
    assert "has no finished run" in project.refused("run", "demo.yaml", "--target", "new")
    old = project.run("--target", "old").run["id"]
    assert project.run("--target", "new", exit=1).comparison["baseline"] == old


def test_outputs_from_calls_no_target(project, server, judged):
    judged(4)
    first = project.run().run["id"]
    again = project.run("--outputs-from", first, "--set", "evaluate.criteria.exact.type=exact_match")
    assert (again.counts("exact"), again.counts("correct")) == ((4, 0, 0, 0), (4, 0, 0, 0))
    assert len(server.seen) == 8


def test_outputs_for_another_question_are_not_scored(project, judged):
    judged(2)
    first = project.run().run["id"]
    project.cases([{"query": query, "expected_response": "x"} for query in ("question 0", "reworded")])
    assert project.run("--outputs-from", first, exit=3).counts("correct") == (1, 0, 1, 0)


def test_a_baseline_that_could_not_be_scored_again_makes_the_run_incomplete(project, judged):
    judged(8, compare={})
    project.cli("approve", project.run("--set", "evaluate.criteria.correct={type: exact_match}", exit=4).run["id"])
    other = ("--set", "evaluate.targets.app.prompt=Say {{ query }}")
    assert project.cli("check", "demo.yaml", "--json", *other).json["estimate"]["calls"] == 24
    assert "budget.calls" in project.run(*other, "--set", "budget.calls=17", exit=3).json["unfinished"]
    assert project.run(*other, "--resume").comparison["provisional"] is False


def test_compare_does_not_pass_a_gate_by_leaving_out_a_criterion(project, version):
    same = {"same": {"type": "regex", "pattern": "."}}
    first = version(RIGHT, exit=4, criteria=same | {"it": {"type": "contains"}}).run["id"]
    second = version(WRONG, exit=4, criteria=same | {"it": {"type": "exact_match"}}).run["id"]
    assert project.cli("compare", first, second).exit == 4


def test_the_baseline_target_run_by_itself_is_held_to_min_score(project):
    project.cases(8)
    targets = {"old": project.recorded("old", WRONG), "new": project.recorded("new", RIGHT)}
    project.config(targets, compare={"baseline": "old", "gates": {"min_score": {"exact": 0.5}}})
    project.run()
    project.run("--target", "old", exit=1)
