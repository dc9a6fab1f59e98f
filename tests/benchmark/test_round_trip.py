import shutil

import openpyxl
import pytest


@pytest.fixture
def book(project):
    texts = ["00123", "=1+1", "two\r\nlines ", "_x000D_", "x"]
    project.cases([{"query": f"q{n}", "expected_response": text, "team": "QA"} for n, text in enumerate(texts)])
    short = {"type": "expect_column_value_lengths_to_be_between", "column": "expected_response", "min_value": 2}
    project.benchmark(validate={"expectations": [short | {"on_fail": "drop"}]})
    assert project.cli("build", "demo.yaml", "--to", "set.xlsx").exit == 0
    return openpyxl.load_workbook("set.xlsx")


def test_the_sheet_is_made_for_editing(book):
    cases, left_out = book["Cases"], book["Left out"]
    assert len({cell.fill.start_color.rgb for cell in cases[1]}) == 4
    assert (cases.freeze_panes, cases["C2"].number_format, cases["C2"].alignment.wrap_text) == ("A2", "@", True)
    assert (cases["C3"].value, cases["C3"].data_type) == ("=1+1", "s")
    assert (left_out["A2"].value, "lengths" in left_out["E2"].value) == ("c4", True)


def test_the_export_ingests_again(project, book):
    version = project.build().version
    assert project.build("--set", "ingest=[set.xlsx]").version == version


def test_an_untouched_sheet_records_nothing_even_after_the_benchmark_moved_on(project, book):
    project.edit("--set", "c0", "expected_response", "newer", "--delete", "c1", "--add", "query=later", "-y")
    shutil.rmtree(project.workspace)
    assert project.edit("--from", "set.xlsx") == []


def test_only_what_was_changed_is_recorded_and_only_once(project, book):
    cases = book["Cases"]
    cases["C2"] = 31001
    cases.delete_rows(3)
    cases.append([None, "새 질문", "새 답"])
    book["Left out"]["C2"] = "mended"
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


def test_a_cell_changed_on_both_sides_is_refused_until_overwritten(project, book):
    book["Cases"]["C2"] = "from the sheet"
    book.save("set.xlsx")
    project.edit("--set", "c0", "expected_response", "newer")
    assert "c0 expected_response" in project.edit("--from", "set.xlsx", exit=2)
    assert project.edit("--from", "set.xlsx", "--overwrite")[0]["after"] == "from the sheet"


def test_a_copied_row_and_a_lost_hidden_sheet_are_named(project, book):
    book["Cases"].append(["c0", "a copy", "xx"])
    book.save("set.xlsx")
    assert 'row 6: the id "c0" is also on' in project.edit("--from", "set.xlsx", exit=2)
    del book["benchwright"]
    book.save("set.xlsx")
    assert "lost its hidden sheet" in project.edit("--from", "set.xlsx", exit=2)


@pytest.fixture
def take(project, book):
    """Saves the workbook and takes it in."""

    def take(*options, name="set.xlsx", book=book, exit=0):
        book.save(name)
        changes = project.edit("--from", name, *options, exit=exit)
        return changes if exit else [(change["action"], change["after"]) for change in changes]

    return take


def warnings_of(project, name="set.xlsx"):
    return " ".join(project.cli("edit", "demo.yaml", "--from", name, "--json", "--yes").json["warnings"])


def export(project):
    return project.cli("build", "demo.yaml", "--to", "set.xlsx")


def move(book, number, source, target):
    """As cutting and pasting a whole row does."""
    book[target].append([cell.value for cell in book[source][number]])
    book[source].delete_rows(number)


def test_a_cell_can_be_changed_again_and_put_back(book, take):
    for text in ("first", "second", "00123", "third"):
        book["Cases"]["C2"] = text
        assert (take(), take()) == ([("set", text)], [])


def test_a_list_can_be_changed_again(project):
    project.cases([{"query": "q", "reference_context": "one"}])
    project.benchmark(map={"id": "id", "input": ["query"], "reference": ["reference_context"]})
    export(project)
    book = openpyxl.load_workbook("set.xlsx")
    for text, value in (("two", ["two"]), ('["a","b"]', ["a", "b"]), ("one", ["one"])):
        book["Cases"]["C2"] = text
        book.save("set.xlsx")
        assert [change["after"] for change in project.edit("--from", "set.xlsx")] == [value]
        assert project.edit("--from", "set.xlsx") == []


def test_two_copies_do_not_undo_each_other(project, book, take):
    other = openpyxl.load_workbook("set.xlsx")
    book["Cases"]["C2"], other["Cases"]["C3"] = "mine", "theirs"
    book["Cases"].append([None, "my question", "same"])
    other["Cases"].append([None, "their question", "same"])
    assert [len(take()), len(take(name="other.xlsx", book=other)), len(take())] == [2, 2, 0]
    other["Cases"]["C2"] = "also theirs"
    assert "c0 expected_response" in take(name="other.xlsx", book=other, exit=2)
    assert project.build().column("expected_response")[:2] == ["mine", "theirs"]


def test_a_copy_saved_over_the_one_taken_in_undoes_nothing_unasked(project, book, take):
    shutil.copy("set.xlsx", "untouched.xlsx")
    other = openpyxl.load_workbook("set.xlsx")
    book["Cases"]["C2"], other["Cases"]["C3"] = "mine", "theirs"
    take()
    shutil.copy("untouched.xlsx", "set.xlsx")
    assert project.edit("--from", "set.xlsx") == []
    assert "none of the changes that were taken in from it before: c0 expected_response" in take(book=other, exit=2)
    assert take("--overwrite", book=other) == [("set", "00123"), ("set", "theirs")]


def test_a_workbook_under_a_new_name_repeats_nothing_and_names_what_it_lacks(project, book, take):
    book["Cases"]["C2"], book["Cases"]["C3"] = "kept", "put back"
    book["Cases"].append([None, "new", "answer"])
    take()
    project.edit("--set", "c0", "expected_response", "newer", "--delete", list(project.build().rows)[-1], "--yes")
    version = project.build().version
    book["Cases"]["C3"] = "=1+1"
    book["Cases"]["C3"].data_type = "s"
    book.save("final.xlsx")
    assert "not those to c1 expected_response" in warnings_of(project, "final.xlsx")
    assert project.build().version == version


def test_a_later_edit_is_neither_undone_nor_in_the_way_of_the_next_export(project, book, take):
    book["Cases"]["C2"] = "from the sheet"
    book["Cases"].delete_rows(3)
    take("--yes")
    project.edit("--set", "c0", "expected_response", "newer", "--drop", "c1")
    assert (take(), export(project).exit, project.edit("--from", "set.xlsx")) == ([], 0, [])


def test_a_new_row_without_an_id_can_be_corrected_and_removed(project, book, take):
    cases = book["Cases"]
    cases.append([None, "중도 해지하면?", "됩니다"])
    take()
    ids = list(project.build().rows)
    for cells in (
        {"C6": "안 됩니다"},
        {"B6": "만기 전에 찾으면?"},
        {"B6": "만기 전에 찾으려면?", "C6": "가능"},
        {"D6": "QA"},
    ):
        for name, text in cells.items():
            cases[name] = text
        assert take() == [("set", text) for text in cells.values()]
    assert list(project.build().rows) == ids
    cases.delete_rows(6)
    assert take("--yes") == [("delete", None)]


@pytest.mark.parametrize("case_id", [None, "n1"])
def test_an_added_case_that_was_deleted_does_not_return(project, book, take, case_id):
    book["Cases"].append([case_id, "new", "answer"])
    take()
    project.edit("--delete", list(project.build().rows)[-1], "--yes")
    assert take() == []
    book["Cases"]["C6"] = "corrected"
    assert "gone from the benchmark" in take(exit=2)
    assert take("--overwrite") == [("add", {"query": "new", "expected_response": "corrected"})]


def test_a_row_whose_id_was_cleared_is_still_its_case(book, take):
    book["Cases"]["A2"] = book["Cases"]["A3"] = None
    book["Cases"]["C3"] = "changed"
    assert take() == [("set", "changed")]


def test_a_row_cleared_but_for_its_id_is_a_deletion(project, book, take):
    for cell in book["Cases"][2][1:]:
        cell.value = None
    assert take("--yes") == [("delete", None)]
    assert "c0" not in project.build().rows


def test_a_row_moved_to_left_out_is_deleted_and_one_moved_back_returns(project, book, take):
    move(book, 2, "Cases", "Left out")
    assert take("--yes") == [("delete", None)]
    assert export(project).exit == 0
    again = openpyxl.load_workbook("set.xlsx")
    move(again, 2, "Left out", "Cases")
    assert take(book=again) == [("restore", {"query": "q0"})]
    assert (project.build().rows["c0"]["expected_response"], export(project).exit) == ("00123", 0)


def test_a_move_does_not_overrule_validation_and_a_new_row_is_not_left_out(project, book, take):
    move(book, 2, "Left out", "Cases")
    book.save("set.xlsx")
    assert "c4 comes back only when it passes validation" in warnings_of(project)
    book["Left out"].append([None, "new", "answer"])
    assert "a new row here would be no case" in take(exit=2)


def test_a_renamed_sheet_behind_a_cover_is_found_and_the_cover_is_never_overwritten(project, book, take):
    book["Cases"]["C2"], book["Left out"]["C2"] = "changed", "mended"
    book["Cases"].title, book["Left out"].title = "질문", "제외"
    book.create_sheet("표지", 0).append(["검수 안내"])
    assert take() == [("set", "changed"), ("set", "mended")]
    assert 'The sheet "표지"' in warnings_of(project)
    assert 'The sheet "표지"' in project.refused("build", "demo.yaml", "--to", "set.xlsx")
    book.copy_worksheet(book["질문"])
    assert "more than one sheet" in take(exit=2)


def test_a_workbook_that_lost_its_hidden_sheet_is_never_overwritten(project, book):
    del book["benchwright"]
    book.save("set.xlsx")
    assert "lost its hidden sheet" in project.refused("build", "demo.yaml", "--to", "set.xlsx")


def test_a_header_may_be_that_of_the_source_column(project):
    project.table("cases.csv", [{"번호": "1", "질문": "금리는?", "정답": "3%"}])
    project.benchmark(map={"id": "번호", "input": {"query": "질문"}, "reference": {"expected_response": "정답"}})
    export(project)
    book = openpyxl.load_workbook("set.xlsx")
    cases = book["Cases"]
    cases["A1"], cases["B1"], cases["C1"], cases["C2"] = "번호", "물음", "정답", "4%"
    book.save("set.xlsx")
    assert '"물음" is no key, so nothing in it is recorded. Head it with the key that it holds (query)' in warnings_of(
        project
    )
    assert project.build().rows == {"1": {"query": "금리는?", "expected_response": "4%"}}
