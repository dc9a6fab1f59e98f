import codecs
import csv
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchwright.errors import UserError
from benchwright.tables.read import read_table
from benchwright.tables.write import check_writable, write_table

SUFFIXES = ["csv", "tsv", "xlsx", "jsonl", "parquet"]
AWKWARD = [
    *"=+-@'\",;|\t\r\n \x00\x1b\ufeff\u2028가😀",
    "\r\n",
    "_x000D_",
    "_x005F",
    "_",
    "#REF!",
    "007",
    "<r>",
    "sep=",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=6).map("".join).filter(str.strip)
tables = st.lists(st.tuples(texts, texts | st.none(), texts | st.none()).map(list), min_size=1, max_size=8)


def read_back(path, columns=()):
    with read_table(path, columns) as table:
        return [cells for _, cells in table.rows()]


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(rows=tables)
@example(rows=[["=1+1", "'=1+1", "_x0041_x0042_"], ["a\r\nb", " =A1 ", "_x0041\r"]])
def test_any_table_of_text_survives_and_holds_no_formula(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"table.{suffix}"
    columns = ["q", "=a", "b"]
    write_table(path, columns, iter(rows))
    assert read_back(path, columns) == rows
    if suffix == "xlsx":
        assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row if cell.value} == {"s"}
    if suffix in ("csv", "tsv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter="," if suffix == "csv" else "\t") for cell in row]
        assert not [cell for cell in cells if cell.lstrip(" ").startswith(tuple("=+-@"))]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_numbers_and_nested_values_are_written(tmp_path, suffix):
    path = tmp_path / "new" / "folder" / f"t.{suffix}"
    write_table(path, ["n", "x", "id", "list"], [[-1, 0.5, 2**62, ["가"]], [None, None, 1, None]])
    nested = ["가"] if suffix in ("jsonl", "parquet") else '["가"]'
    assert read_back(path, ["n"]) == [["-1", "0.5", str(2**62), nested], [None, None, "1", None]]


def test_korean_stays_readable_and_excel_is_told_the_encoding(tmp_path):
    write_table(tmp_path / "t.csv", ["질문"], [[["금리"]]])
    write_table(tmp_path / "t.jsonl", ["질문"], [[["금리"]]])
    assert (tmp_path / "t.csv").read_bytes() == codecs.BOM_UTF8 + '"질문"\n"[""금리""]"\n'.encode()
    assert (tmp_path / "t.jsonl").read_bytes() == '{"질문": ["금리"]}\n'.encode()


def test_a_parquet_column_takes_its_type_from_all_its_rows(tmp_path):
    write_table(tmp_path / "t.parquet", ["score"], [[None]] * 3000 + [[1], [0.5]])
    assert pq.read_table(tmp_path / "t.parquet")["score"][-2:].to_pylist() == [1.0, 0.5]


def test_typed_parquet_values_read_as_text(tmp_path):
    columns = {
        "whole": [31001.0, float("nan")],
        "single": pa.array([0.1, None], pa.float32()),
        "flag": [True, False],
        "price": [Decimal("2005.10"), None],
        "day": [date(2024, 3, 1), None],
        "moment": [datetime(2024, 3, 1, 9, 30), datetime(2024, 3, 1)],
        "tools": [[{"city": "서울"}], [{"days": 2}]],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert read_back(tmp_path / "t.parquet") == [
        ["31001", "0.1", "true", "2005.10", "2024-03-01", "2024-03-01T09:30:00", [{"city": "서울"}]],
        [None, None, "false", None, None, "2024-03-01", [{"days": 2}]],
    ]


def test_a_cell_too_long_for_excel_is_refused_and_not_cut(tmp_path):
    write_table(tmp_path / "t.xlsx", ["a"], [["가" * 32_767]])
    with pytest.raises(UserError, match='row 2, column "a" has 32,768 characters'):
        write_table(tmp_path / "t.xlsx", ["a"], [["가" * 32_768]])
    assert read_back(tmp_path / "t.xlsx", ["a"]) == [["가" * 32_767]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_older_file_and_nothing_else(tmp_path, suffix):
    def rows():
        yield ["new"]
        raise KeyboardInterrupt

    path = tmp_path / f"t.{suffix}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(path, ["a"], rows())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize(
    ("name", "message"), [("t.xls", "Use one of"), ("folder.csv", "it is a folder"), ("file/t.csv", "is a file")]
)
def test_a_place_that_cannot_be_written_is_refused_at_once(tmp_path, name, message):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match=message):
        check_writable(tmp_path / name)
