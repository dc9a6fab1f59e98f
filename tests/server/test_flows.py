import asyncio
import sqlite3
from pathlib import Path

QUICKSTART = ("run", "configs/quickstart.yaml")


def test_the_quickstart_finds_the_regression_and_one_option_makes_it_a_gate(project):
    project.cli("init")
    ended = project.cli(*QUICKSTART)
    assert ended.exit == 0
    assert "Regressed: rewrite is worse than current" in ended.out
    assert "status != 'cancelled'" in ended.out
    assert project.cli(*QUICKSTART, "--set", "compare.gates.regression=true").exit == 1


def test_init_overwrites_nothing(project):
    project.write("configs/quickstart.yaml", "mine")
    assert "would be overwritten" in project.refused("init")
    assert [file.name for file in (project.path / "configs").iterdir()] == ["quickstart.yaml"]


def test_the_examples_database_is_what_its_script_makes():
    folder = Path(__file__).parents[2] / "configs" / "quickstart"
    made, committed = sqlite3.connect(":memory:"), sqlite3.connect(folder / "shop.sqlite")
    made.executescript((folder / "shop.sql").read_text())
    assert list(made.iterdump()) == list(committed.iterdump())


def test_history_holds_the_flow_run_its_tasks_and_its_artifacts(project, prefect_api):
    project.cli("init")
    link = project.cli(*QUICKSTART, "--json", "--set", "compare.gates.regression=true").json["url"]
    flow_run = prefect_api.flow_run(link)
    assert (flow_run["state_type"], "Significantly worse" in flow_run["state"]["message"]) == ("FAILED", True)
    tasks = prefect_api.settled_task_runs(link, 9)
    assert {task["name"].split()[0] for task in tasks} == {
        "ingest",
        "map",
        "expectations",
        "version",
        "evaluate",
        "summarise",
        "compare",
    }
    assert {(task["state_type"], task["empirical_policy"]["retries"]) for task in tasks} == {("COMPLETED", 2)}

    artifacts = prefect_api.artifacts(link)
    assert [
        artifacts[f"quickstart-progress-{stage}"] for stage in ("ingest", "map", "validate", "evaluate", "compare")
    ] == [100] * 5
    assert [row["Score"] for row in artifacts["quickstart-results"]] == ["0.750", "0.750", "0.233", "0.233"]
    assert artifacts["quickstart-sample-outputs"][2]["Input"] == "전체 매출은 얼마인가요?"
    assert "Regressed" in artifacts["quickstart-comparison"]


def test_a_korean_name_gets_its_artifacts_too(project, prefect_api):
    project.cases(1)
    project.config({"상담봇": project.recorded("app", ["x"])}, {"정확도": {"type": "exact_match"}}, name="은행 문의")
    assert len(prefect_api.artifacts(project.run().json["url"])) == 6


def test_each_part_is_a_flow_of_its_own(project):
    from benchwright.flows import pipeline

    project.cli("init")
    config = Path("configs/quickstart.yaml")
    assert asyncio.run(pipeline.build(config)).benchmark.cases == 60
    evaluated = asyncio.run(pipeline.evaluate(config))
    assert (len(evaluated.runs), evaluated.comparisons) == (2, [])
    compared = asyncio.run(pipeline.compare(*(run.id for run in evaluated.runs)))
    assert compared.comparisons[0].verdict == "regressed"


def test_the_printed_link_opens_the_run_and_its_artifacts_in_a_browser(project, prefect_server, prefect_api, page):
    from playwright.sync_api import expect

    project.cli("init")
    link = project.process(*QUICKSTART, "--json").json["url"]
    prefect_api.settled_task_runs(link, 9)
    page.goto(link)
    page.locator("input[type=password]").fill(prefect_server.password)
    page.keyboard.press("Enter")
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("quickstart-comparison").first.click()
    expect(page.get_by_text("Regressed: rewrite is worse than current").first).to_be_visible(timeout=30_000)
