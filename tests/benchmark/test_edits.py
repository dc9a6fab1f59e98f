import io
import json
import shutil

import openpyxl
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


class TestTheRoundTripThroughExcel:
    @pytest.fixture
    def book(self, project):
        texts = ["00123", "=1+1", "two\r\nlines ", "_x000D_", "x"]
        project.cases([{"query": f"q{n}", "expected_response": text, "team": "QA"} for n, text in enumerate(texts)])
        short = {"type": "expect_column_value_lengths_to_be_between", "column": "expected_response", "min_value": 2}
        project.benchmark(validate={"expectations": [short | {"on_fail": "drop"}]})
        assert project.cli("build", "demo.yaml", "--to", "set.xlsx").exit == 0
        return openpyxl.load_workbook("set.xlsx")

    def test_the_sheet_is_made_for_editing(self, book):
        cases, left_out = book["Cases"], book["Left out"]
        assert len({cell.fill.start_color.rgb for cell in cases[1]}) == 4
        assert (cases.freeze_panes, cases["C2"].number_format, cases["C2"].alignment.wrap_text) == ("A2", "@", True)
        assert (cases["C3"].value, cases["C3"].data_type) == ("=1+1", "s")
        assert (left_out["A2"].value, "lengths" in left_out["B2"].value) == ("c4", True)

    def test_the_export_ingests_again(self, project, book):
        version = project.build().version
        assert project.build("--set", "ingest=[set.xlsx]").version == version

    def test_an_untouched_sheet_records_nothing_even_after_the_benchmark_moved_on(self, project, book):
        project.edit("--set", "c0", "expected_response", "newer", "--delete", "c1", "--add", "query=later", "-y")
        shutil.rmtree(project.workspace)
        assert project.edit("--from", "set.xlsx") == []

    def test_only_what_was_changed_is_recorded_and_only_once(self, project, book):
        cases = book["Cases"]
        cases["C2"] = 31001
        cases.delete_rows(3)
        cases.append([None, "새 질문", "새 답"])
        book["Left out"]["D2"] = "mended"
        book.save("set.xlsx")
        project.edit("--set", "c0", "query", "newer")
        assert "not recorded" in project.refused("build", "demo.yaml", "--to", "set.xlsx")
        changes = project.edit("--from", "set.xlsx", "--yes")
        assert [(change["action"], change["key"]) for change in changes] == [
            ("set", "expected_response"),
            ("add", None),
            ("set", "expected_response"),
            ("delete", None),
        ]
        built = project.build()
        assert built.column("expected_response") == ["31001", "two\nlines ", "_x000D_", "mended", "새 답"]
        assert built.rows["c0"]["query"] == "newer"
        assert project.edit("--from", "set.xlsx") == []
        assert project.cli("build", "demo.yaml", "--to", "set.xlsx").exit == 0

    def test_a_cell_changed_on_both_sides_is_refused_until_overwritten(self, project, book):
        book["Cases"]["C2"] = "from the sheet"
        book.save("set.xlsx")
        project.edit("--set", "c0", "expected_response", "newer")
        assert "c0 expected_response" in project.edit("--from", "set.xlsx", exit=2)
        assert project.edit("--from", "set.xlsx", "--overwrite")[0]["after"] == "from the sheet"

    def test_a_copied_row_and_a_lost_hidden_sheet_are_named(self, project, book):
        book["Cases"].append(["c0", "a copy", "xx"])
        book.save("set.xlsx")
        assert 'row 6: the id "c0" is also on' in project.edit("--from", "set.xlsx", exit=2)
        del book["benchwright"]
        book.save("set.xlsx")
        assert "lost its hidden sheet" in project.edit("--from", "set.xlsx", exit=2)
