import io
import json
import shutil

import pytest

from benchwright.provenance import current_user


@pytest.fixture(autouse=True)
def three_cases(project):
    project.cases(3)
    project.benchmark()


def test_edits_live_beside_the_config_and_leave_the_source_alone(project):
    source = (project.path / "cases.csv").read_bytes()
    project.edit("--set", "c0", "expected_response", "-00123", "--set", "c2", "expected_response", "")
    project.edit("--add", "query=새 질문", "expected_response=a=b", "id=new")
    project.edit("--delete", "c1", "--yes")
    built = project.build()
    assert built.rows == {
        "c0": {"query": "question 0", "expected_response": "-00123"},
        "c2": {"query": "question 2", "expected_response": None},
        "new": {"query": "새 질문", "expected_response": "a=b"},
    }
    assert (project.path / "cases.csv").read_bytes() == source
    assert "새 질문" in (project.path / "demo.edits.jsonl").read_text()
    shutil.rmtree(project.workspace)
    assert project.build().version == built.version


def test_a_deletion_asks_first_and_can_be_undone(project, monkeypatch):
    for typed in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        assert "not confirmed" in project.edit("--delete", "c1", "--set", "c0", "query", "x", exit=2)
    assert not (project.path / "demo.edits.jsonl").exists()
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    project.edit("--delete", "c1")
    assert list(project.build().rows) == ["c0", "c2"]
    project.edit("--drop", "c1")
    assert len(project.build().rows) == 3


def test_an_edit_wins_over_a_source_that_changed_and_says_so(project):
    project.edit("--set", "c0", "expected_response", "mine")
    project.cases([{"query": "question 0", "expected_response": "theirs"}])
    built = project.build()
    assert built.column("expected_response") == ["mine"]
    assert "c0 expected_response" in built.json["warnings"][0]


def test_editing_an_input_keeps_an_id_that_was_made_from_it(project):
    project.benchmark(map={"input": ["query"], "unmapped": "drop"})
    ids = list(project.build().rows)
    project.edit("--set", ids[0], "query", "reworded")
    assert list(project.build().rows) == ids


@pytest.mark.parametrize(("mend", "answer"), [(["--drop", "c2"], "question 1"), (["--move", "c2", "c1"], "mine")])
def test_an_edit_whose_case_is_gone_stops_the_build_until_it_is_dropped_or_moved(project, mend, answer):
    project.edit("--set", "c2", "expected_response", "mine")
    project.cases(2)
    assert 'the case "c2", which is gone' in project.build(exit=2).err
    project.edit(*mend)
    assert project.build().rows["c1"]["expected_response"] == answer


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "c9", "query", "x"], 'no case "c9"'),
        (["--set", "c0", "qeury", "x"], 'Did you mean "query"?'),
        (["--add", "query=x", "id=c0"], "is there already"),
        (["--add", "just words"], "KEY=VALUE"),
        (["--drop", "c0"], "has no edits"),
        (["--from", "cases.csv"], "not an xlsx file"),
        ([], "Say what to change"),
    ],
)
def test_a_wrong_edit_records_nothing(project, arguments, cause):
    assert cause in project.edit(*arguments, exit=2)
    assert not (project.path / "demo.edits.jsonl").exists()


def test_a_merge_conflict_in_the_edits_file_is_named(project):
    project.write("demo.edits.jsonl", "\n<<<<<<< HEAD\n")
    assert "demo.edits.jsonl:2  holds a merge conflict" in project.build(exit=2).err


def test_versions_and_their_diff_cell_by_cell(project):
    first = project.build().version
    project.build()
    project.edit("--set", "c0", "expected_response", "mine", "--delete", "c1", "--add", "query=more", "id=n", "-y")
    second = project.build().version
    listed = project.cli("versions", "demo.yaml", "--json").json["versions"]
    assert [entry["version"] for entry in listed] == [second, first]
    diff = project.cli("diff", first[:6], second, "--json").json
    assert ([case["case_id"] for case in diff["added"]], [case["case_id"] for case in diff["removed"]]) == (
        ["n"],
        ["c1"],
    )
    (cell,) = diff["changed"]
    assert (cell["case_id"], cell["key"], cell["before"], cell["after"]) == (
        "c0",
        "expected_response",
        "question 0",
        "mine",
    )
    assert f"edited by {current_user()}" in project.cli("diff", "demo.yaml").out


def test_each_cell_says_where_it_came_from(project):
    project.edit("--set", "c1", "expected_response", "mine")
    cells = project.cli("origin", "demo.yaml", "c1", "--json").json["cells"]
    assert cells["query"]["origin"] == {"kind": "file", "file": "cases.csv", "sheet": None, "row": 3}
    assert cells["expected_response"]["origin"]["by"] == current_user()


def test_init_from_a_file_writes_a_config_that_builds(project):
    project.table("은행 FAQ.csv", [{"번호": "1", "질문": "금리는?", "정답": "3.5%"}])
    config = project.cli("init", "--from", "은행 FAQ.csv", "--json").json["config"]
    assert project.cli("build", config, "--to", "out.jsonl").exit == 0
    row = json.loads((project.path / "out.jsonl").read_text())
    assert (row["query"], row["expected_response"], row["번호"]) == ("금리는?", "3.5%", "1")


@pytest.mark.parametrize("typed", ["", "n\n"])
def test_the_refusal_of_a_deletion_is_one_line(project, monkeypatch, typed):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    ended = project.cli("edit", "demo.yaml", "--delete", "c1", "--json")
    assert ended.json["error"] == "the deletion was not confirmed. --yes deletes without asking."
    assert "[y/N] \nthe deletion" in ended.err


def test_a_diff_from_a_version_ends_at_the_configs_last(project):
    versions = []
    for answer in "abc":
        project.edit("--set", "c0", "expected_response", answer)
        versions.append(project.build().version)
    diff = project.cli("diff", "demo.yaml", versions[0], "--json").json
    assert (diff["old"], diff["new"]) == (versions[0], versions[2])
    assert "Give two versions" in project.refused("diff", versions[0])


def test_one_is_not_true(project):
    project.cases([{"query": "q", "expected_tools": '[{"name": "f", "arguments": {"all": 1}}]'}])
    project.benchmark(map={"id": "id", "input": ["query"], "reference": ["expected_tools"]})
    project.build()
    assert len(project.edit("--set", "c0", "expected_tools", '[{"name": "f", "arguments": {"all": true}}]')) == 1
    project.build()
    assert len(project.cli("diff", "demo.yaml", "--json").json["changed"]) == 1


def test_a_source_column_names_its_key(project):
    project.table("cases.csv", [{"번호": "1", "질문": "금리는?", "정답": "3%"}])
    keys = {"id": "번호", "input": {"query": "질문"}, "reference": {"expected_response": "정답", "gold": "정답"}}
    project.benchmark(map=keys)
    project.edit("--set", "1", "질문", "이율은?", "--add", "번호=2", "질문=한도는?")
    assert {name: row["query"] for name, row in project.build().rows.items()} == {"1": "이율은?", "2": "한도는?"}
    assert "fills the keys expected_response and gold" in project.edit("--set", "1", "정답", "4%", exit=2)
    assert "holds the id" in project.edit("--set", "1", "번호", "4", exit=2)
    assert "the same key" in project.edit("--add", "질문=a", "query=b", exit=2)
