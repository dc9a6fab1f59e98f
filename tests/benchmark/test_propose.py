import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from benchwright.benchmark.ingest import ingest
from benchwright.benchmark.propose import propose
from benchwright.config.sources import KeyMap, Source
from benchwright.tables.write import write_table


@pytest.mark.parametrize(
    ("rows", "inputs", "references"),
    [
        ([["번호", "질문 (필수)", "모범답안"], ["1", "x", "y"]], "질문 (필수)", {"expected_response": "모범답안"}),
        ([["고객문의", "상담원 답변", "유형"], ["x", "y", "문의"]], "고객문의", {"expected_response": "상담원 답변"}),
        ([["Q", "A", "label"], ["x", "y", "0"]], "Q", {"expected_response": "A"}),
        ([["User_Input", "Ground Truth"], ["x", "y"]], "User_Input", {"expected_response": "Ground Truth"}),
        ([["query", "question"], ["SELECT 1 FROM t", "x"]], "question", {"expected_sql": "query"}),
        ([["query", "question", "answer"], ["rates", "x", "y"]], "question", {"expected_response": "answer"}),
    ],
)
def test_common_headers_give_a_map_that_ingests(tmp_path, rows, inputs, references):
    write_table(path := tmp_path / "t.xlsx", ["FAQ", "", ""][: len(rows[0])], rows)
    proposal = propose(path)
    assert (proposal.key_map, proposal.notes) == ({"input": {"query": inputs}, "reference": references}, [])
    assert ingest([Source(**proposal.source)], KeyMap(**proposal.key_map)).rows == 1


@pytest.mark.parametrize(("second", "proposed"), [("2", "id"), ("1", None), ("", None)])
def test_an_id_column_is_proposed_only_if_it_names_every_case(tmp_path, second, proposed):
    (tmp_path / "t.csv").write_text(f"id,question\n1,x\n{second},y\n")
    assert propose(tmp_path / "t.csv").key_map.get("id") == proposed


def test_unknown_headers_give_a_guess_that_is_pointed_out(tmp_path):
    (tmp_path / "t.csv").write_text("a,words\n1,How do I close an account?\n")
    proposal = propose(tmp_path / "t.csv")
    assert proposal.key_map == {"input": {"query": "words"}}
    assert '"words"' in proposal.notes[0]


def test_a_declared_table_is_found_among_notes_and_other_sheets_are_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["notes", "above", "it"], ["Name", "Job", "Age"], ["Ann", "a long title", 3], [None, "a note below"]):
        book.active.append(row)
    book.active.add_table(Table(displayName="People", ref="A2:C3"))
    book.create_sheet("More").append(["text"])
    book.create_sheet("Empty")
    book.save(tmp_path / "t.xlsx")
    proposal = propose(tmp_path / "t.xlsx")
    assert (proposal.key_map, proposal.source["last_row"]) == ({"input": {"query": "Job"}}, 3)
    assert "and not: More." in proposal.notes[0]
    assert ingest([Source(**proposal.source)], KeyMap(**proposal.key_map)).rows == 1


def test_a_repeated_header_is_pointed_out(tmp_path):
    (tmp_path / "t.csv").write_text("질문,정답,정답\nx,y,z\n")
    assert propose(tmp_path / "t.csv").notes == ['"정답 (B)" is mapped, and "정답 (C)" would fit too. Check it.']


def test_the_header_row_can_be_named(project):
    project.write("t.csv", "made,in May\nkind,words\na,How do I close it?\n")
    assert "--header-row: row 9" in project.refused("init", "--from", "t.csv", "--header-row", 9)
    config = project.cli("init", "--from", "t.csv", "--header-row", 2, "--json").json["config"]
    assert "header_row: 2" in (project.path / config).read_text()
    assert project.cli("check", config, "--json").json["benchmark"]["cases"] == 1
