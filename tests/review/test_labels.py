import csv
import json
import shutil
import unicodedata
import xml.etree.ElementTree as ET

import openpyxl
import pytest


def scores(project, run="latest"):
    return [row["score"] for row in project.results(run)]


def test_the_accuracy_appears_with_the_last_label_and_the_gates_and_artifacts_follow(project, sql, review, prefect_api):
    sql(
        ["SELECT 1", "SELECT 2", "SELECT 3", "SELECT 1"],
        compare={"gates": {"regression": False, "min_score": {"rows": 0.7}}},
    )
    run = project.run(exit=4).run
    now = review("--case", "c1", "--label", "bad", "--note", "틀린 값", "--by", "first")
    summary = now["run"]["criteria"]["rows"]
    assert (summary["mean"], summary["at_least"], summary["at_most"]) == (None, 0.5, 0.75)
    assert ([one["case_id"] for one in now["awaiting"]], now["gates"][0]["outcome"]) == (["c2"], "undecided")
    now = review("--case", "c2", "--criterion", "rows", "--label", "good")
    assert (now["run"]["status"], now["run"]["criteria"]["rows"]["mean"], now["gates"][0]["outcome"]) == (
        "completed",
        0.75,
        "holds",
    )
    assert project.cli("runs", "--json").json["runs"][0]["criteria"]["rows"]["mean"] == 0.75
    kept = project.case("c1")["results"]["rows"]["review"]
    assert (kept["by"], kept["note"], kept["status"], kept["at"][:2]) == ("first", "틀린 값", "pending", "20")
    tables = [one for one in prefect_api.of_flow_run("artifacts", run["flow_run_id"]) if one["key"] == "demo-results"]
    assert json.loads(max(tables, key=lambda one: one["created"])["data"])[0]["Score"] == "0.750"

    assert review("--case", "c0", "--score", "0.5")["gates"][0]["outcome"] == "fails"
    assert review("--case", "c0", "--label", "none")["run"]["criteria"]["rows"]["mean"] == 0.75


def test_a_label_holds_for_the_same_sql_in_other_prose_and_for_nothing_else(project, sql, review):
    sql(["SELECT 2", "SELECT 2", "SELECT 2"])
    first = project.run().run["id"]
    review(typed="g\nb too low\n")
    assert scores(project) == [1, 0, None]
    sql(["Here:\n```sql\nSELECT 2\n```", "SELECT 2 + 0", "SELECT 2"])
    assert project.run().counts("rows") == (1, 2, 0, 0)
    review("--case", "c2", "--label", "good")
    listed = project.cli("runs", "--json").json["runs"]
    assert [(run["id"], run["status"]) for run in listed][1] == (first, "completed")
    assert project.run("--set", "evaluate.criteria.rows.ordered=true").counts("rows") == (0, 3, 0, 0)


def test_labels_travel_in_the_baseline_file_to_a_machine_with_no_workspace(project, sql, review):
    sql(["SELECT 2", "SELECT 1"], compare={"baseline": "baselines/", "gates": {"min_score": {"rows": 1}}})
    project.run(exit=4)
    review("--case", "c0", "--label", "good")
    assert project.cli("approve", "latest", "--to", "baselines/").exit == 0
    shutil.rmtree(project.workspace)
    assert project.cli("show", "baselines/demo.app.parquet", "--json").json["criteria"]["rows"]["mean"] == 1
    assert project.run("--summary", "out.xml").run["criteria"]["rows"]["mean"] == 1
    assert [(suite.get("tests"), suite.get("failures")) for suite in ET.parse("out.xml").getroot()] == [("2", "0")] * 2


def test_the_terminal_asks_again_after_a_slip_and_a_good_answer_can_become_the_reference(project, sql, review):
    sql(["SELECT 2", "SELECT 3", "```sql\nSELECT 4\n```", "SELECT 5"])
    project.run()
    ended = review(typed="what\n0.5 half\ns\nr\nq\n")
    assert "neither good, bad" in ended.err
    assert "Recorded 2 labels. Left to review: 2." in ended.out
    assert scores(project) == [0.5, None, 1, None]
    assert project.build().rows["c2"]["expected_sql"] == "SELECT 4"
    project.edit("--set", "c1", "query", "Another question")
    assert "has changed since" in project.refused(
        "review", "latest", "--case", "c1", "--label", "good", "--make-reference"
    )
    assert scores(project)[1] is None


def fill(path, **columns):
    book = openpyxl.load_workbook(path)
    for name, values in columns.items():
        column = [cell.value for cell in book.active[1]].index(name) + 1
        for row, value in values.items():
            book.active.cell(row + 2, column).value = value
    book.save(path)


def test_a_sheet_is_taken_in_whole_or_not_at_all(project, sql, review):
    sql(["SELECT 1", "=1+1", "SELECT 3", "SELECT 4"])
    first = project.run().run["id"]
    review("--to", "review.xlsx")
    fill("review.xlsx", label={0: "불량", 1: "goood"}, note={0: "Not SQL", 2: "Hm"})
    refused = project.refused("review", "latest", "--from", "review.xlsx")
    assert 'row 3: "goood" is neither' in refused
    assert "row 4: it has a note and no label" in refused
    assert "would be lost" in project.refused("review", "latest", "--to", "review.xlsx")
    assert "would be lost" in project.refused("export", "latest", "--to", "review.xlsx")
    assert scores(project) == [1, None, None, None]
    fill("review.xlsx", label={1: " Good "}, note={2: None})
    assert [review("--from", "review.xlsx")["labelled"] for _ in range(2)] == [2, 0]
    assert scores(project) == [1, 0, 1, None]
    project.run()
    assert "trace_id is not of this case" in project.refused("review", "latest", "--from", "review.xlsx")
    assert review("--from", "review.xlsx", run=first)["labelled"] == 0


def test_an_edited_export_records_only_what_was_changed_in_it(project, sql, review):
    sql(["SELECT 1", "SELECT 1", "SELECT 3", "SELECT 4"])
    project.run()
    project.cli("export", "latest", "--to", "all.xlsx")
    review("--case", "c0", "--label", "bad")
    fill("all.xlsx", label={1: "bad", 2: "good"})
    assert review("--from", "all.xlsx")["labelled"] == 2
    assert scores(project) == [0, 0, 1, None]


def test_a_judge_suggests_and_sets_nothing(project, server, sql, review):
    server.script = lambda seen: {"reason": "Close enough.", "label": "good"}
    sql(["SELECT 1", "SELECT 2"], models={"judge": {"model": "judge", "base_url": server.url}})
    project.run()
    now = review("--suggest", "judge")
    assert ([one["suggestion"] for one in now["awaiting"]], now["run"]["status"]) == (
        ["good: Close enough."],
        "needs_review",
    )
    assert "good: Close enough." in review("--suggest", "judge", typed="q\n").out
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--case", "c9", "--label", "good"], 'no case "c9"'),
        (["--case", "c0", "--criterion", "row", "--label", "good"], 'Did you mean "rows"'),
        (["--case", "c0", "--score", "5"], "a score from 0 to 1"),
        (["--case", "c0", "--score", " "], "--score is blank"),
        (["--label", "good"], "need --case"),
        (["--sample", "1", "--labels-from", "people"], 'no key is named "people"'),
    ],
)
def test_a_wrong_call_labels_nothing(project, sql, arguments, message):
    sql(["SELECT 2"])
    project.run()
    assert message in project.refused("review", "latest", *arguments)
    assert scores(project) == [None]


def test_runs_shows_the_trend_and_junit_keeps_text_as_text(project):
    project.cases([{"query": "<b>&\x1b", "expected_response": "a"}, {"query": "둘", "expected_response": "a"}])
    for outputs in (["a", "a"], ["]]>\x08", "a"]):
        project.config(
            {"app": project.recorded("app", outputs)},
            compare={"gates": {"regression": False, "min_score": {"exact": 1}}},
        )
        project.cli("run", "demo.yaml")
    assert "exact 0.500 ▼ 0.500" in project.cli("runs").out
    project.cli("export", "latest", "--to", "out.xml")
    failures = ET.parse("out.xml").findall(".//failure")
    assert [failure.text for failure in failures] == [None, "Input: <b>&\ufffd\nOutput: ]]>\ufffd"]


def test_a_label_that_was_taken_back_travels_too(project, sql, review):
    sql(["SELECT 2"], compare={"baseline": "baselines/", "gates": {"min_score": {"rows": 1}}})
    project.run(exit=4)
    review("--case", "c0", "--label", "good")
    shutil.copytree(project.workspace, "teammate")
    review("--case", "c0", "--label", "none")
    project.cli("approve", "latest", "--to", "baselines/")
    project.setenv(BENCHWRIGHT_WORKSPACE=str(project.path / "teammate"))
    assert project.run(exit=4).counts("rows") == (0, 1, 0, 0)


def test_a_label_holds_for_the_same_hangul_decomposed(project, review):
    project.cases(1)
    project.config({"app": {"type": "python", "function": "app.py:answer"}})
    for form in ("NFC", "NFD"):
        project.write("app.py", f"def answer(inputs):\n    return {unicodedata.normalize(form, '서울')!a}\n")
        project.run()
        if form == "NFC":
            review("--case", "c0", "--label", "good")
    assert scores(project) == [1]


def test_an_export_can_overrule_an_earlier_label_and_undoes_no_later_one(project, sql, review):
    sql(["SELECT 1"] * 3)
    project.run()
    review("--case", "c0", "--label", "bad")
    review("--case", "c1", "--label", "bad")
    project.cli("export", "latest", "--to", "all.xlsx")
    review("--case", "c1", "--score", "0.5")
    fill("all.xlsx", label={0: "good"})
    assert review("--from", "all.xlsx")["labelled"] == 1
    assert scores(project) == [1, 0.5, 1]


def test_a_sheet_is_read_as_excel_saves_it(project, sql, review):
    sql(["SELECT 2"])
    project.table("cases.csv", [{"id": one, "query": one, "expected_sql": "SELECT 1"} for one in ("007", "1-2", "c")])
    project.table("app.csv", [{"id": one, "out": "SELECT 2"} for one in ("007", "1-2", "c")])
    project.run()
    review("--to", "review.csv")
    with (project.path / "review.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    typed = [("7", "\u25cb"), ("01월 02일", "0,5"), ("c", "\uff38")]
    with (project.path / "review.csv").open("w", encoding="cp949", newline="") as file:
        writer = csv.DictWriter(file, [*rows[0], "status"], delimiter=";")
        writer.writeheader()
        for row, (case_id, label) in zip(rows, typed, strict=True):
            writer.writerow(
                row | {"case_id": case_id, "label": label, "repetition": "1.0", "status": "검토를 마쳤습니다"}
            )
    review("--from", "review.csv")
    assert scores(project) == [1, 0.5, 0]


def test_a_column_of_ones_own_named_status_does_not_make_a_sheet_an_export(project, sql, review):
    sql(["SELECT 1"])
    project.run()
    project.table("mine.csv", [{"case_id": "c0", "label": "good", "status": "done"}])
    assert review("--from", "mine.csv")["labelled"] == 1
