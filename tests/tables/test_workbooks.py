import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import MAC_EPOCH

from benchwright.errors import UserError
from benchwright.tables import limits
from benchwright.tables.cells import ErrorCell, UncomputedCell
from benchwright.tables.read import read_table


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read(tmp_path):
    def read(book, wanted=("q",), patch=(b"", b""), **options):
        """`patch` rewrites the XML, for what Excel writes and openpyxl does not."""
        book.save(tmp_path / "plain.xlsx")
        with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as patched:
            for name in plain.namelist():
                patched.writestr(name, plain.read(name).replace(*patch))
        with read_table(tmp_path / "t.xlsx", wanted, **options) as table:
            return table.columns, [cells for _, cells in table.rows()]

    return read


SHOWN = [
    (31001.0, "General", "31001"),
    (0.1 + 0.2, "General", "0.3"),
    (0.00001, "General", "0.00001"),
    (0.035, "0.0%", "3.5%"),
    (123, "00000", "00123"),
    (2005.1, "0.00", "2005.10"),
    (1234567, '#,##0"원"', "1,234,567원"),
    (3, '0" days"', "3 days"),
    (12000, '_-"₩"* #,##0_-;\\-"₩"* #,##0_-;_-"₩"* "-"_-;_-@_-', "₩12,000"),
    (-5, "#,##0_);[Red](#,##0)", "(5)"),
    (1012345678, "000\\-0000\\-0000", "010-1234-5678"),
    (date(2024, 3, 1), 'yyyy"년" m"월" d"일"', "2024-03-01"),
    (datetime(2024, 3, 1, 9, 30), "m/d/yy h:mm", "2024-03-01T09:30:00"),
    (datetime(2024, 3, 1, 9, 30), "mm-dd-yy", "2024-03-01"),
    (time(14, 5), "[$-412]AM/PM h:mm", "14:05"),
    (timedelta(hours=30, minutes=2), "[h]:mm:ss", "30:02:00"),
    (True, "General", "TRUE"),
    ("00123", "General", "00123"),
    ("홍길동", '@"님"', "홍길동님"),
    ("a", '0;-0;0;"["@"]"', "[a]"),
    (" as typed ", "_-* #,##0_-;-* #,##0_-;_-* 0_-;_-@_-", " as typed "),
    ("a_x000D_\nb", "General", "a\r\nb"),
    ("a_x005F_x000D_b", "General", "a_x000D_b"),
    (CellRichText("연 ", TextBlock(InlineFont(b=True), "3%")), "General", "연 3%"),
]


@pytest.mark.parametrize("mac", [False, True])
def test_a_cell_is_what_its_author_saw(read, mac):
    book = book_of(S=[["q"], *([value] for value, _, _ in SHOWN)])
    if mac:
        book.epoch = MAC_EPOCH
    for number, (_, code, _) in enumerate(SHOWN, 2):
        book["S"].cell(number, 1).number_format = code
    assert read(book)[1] == [[shown] for _, _, shown in SHOWN]


def test_a_date_in_a_built_in_korean_format_is_a_date(read):
    book = book_of(S=[["q"], [45352]])
    book["S"]["A2"].number_format = "0.00%"
    assert read(book, patch=(b'numFmtId="10"', b'numFmtId="31"'))[1] == [["2024-03-01"]]


def test_a_formula_gives_its_stored_value(read):
    assert read(book_of(S=[["q"], ["=1+1"]]), patch=(b"</f><v", b"</f><v>2</v><w"))[1] == [["2"]]


def test_errors_and_formulas_without_a_value_are_marked(read):
    _, [[error, formula]] = read(book_of(S=[["q", "a"], ["#REF!", "=1+1"]]))
    assert (type(error), error, type(formula), formula) == (ErrorCell, "#REF!", UncomputedCell, "=1+1")


def test_a_merged_cell_holds_for_every_row_it_spans(read):
    book = book_of(S=[["topic", "q"], ["예금", "x"], [None, "y"], [None, "z"]])
    book["S"].merge_cells("A2:A3")
    assert read(book)[1] == [["예금", "x"], ["예금", "y"], [None, "z"]]


def test_a_header_of_two_rows_is_read_from_its_lower_one(read):
    book = book_of(S=[["q", "about"], [None, "author", "team"], ["x", "y", "z"]])
    book["S"].merge_cells("A1:A2")
    book["S"].merge_cells("B1:C1")
    assert read(book) == (["q", "author", "team"], [["x", "y", "z"]])


def test_the_columns_locate_the_sheet_and_the_header(read):
    table = [["FAQ 2024"], [], [None, "Q ", None, "a"], [None, "x", None, "y", "stray"]]
    book = book_of(Empty=[], Old=[["q", "a"], ["old", "old"]], Notes=[["Read me"]], FAQ=table)
    book["Old"].sheet_state = "hidden"
    assert read(book, ["q", "a"]) == (["Q", "a", "column E"], [["x", "y", "stray"]])
    assert read(book, ["q", "a"], sheet="old")[1] == [["old", "old"]]


def test_two_sheets_that_fit_are_refused_until_one_is_named(read):
    book = book_of(예금=[["q"], ["x"]], 대출=[["title"], ["q"], ["y"]])
    with pytest.raises(UserError, match=r"sheet: .*t\.xlsx.*예금 \(row 1\), 대출 \(row 2\)"):
        read(book)
    with pytest.raises(UserError, match="The sheets are: 예금, 대출"):
        read(book, sheet="카드")
    assert read(book, sheet="대출")[1] == [["y"]]


def test_a_table_on_a_hidden_sheet_only_is_pointed_out(read):
    book = book_of(Empty=[], Data=[["q"], ["x"]])
    book["Data"].sheet_state = "hidden"
    with pytest.raises(UserError, match="name it: Data"):
        read(book)


def test_a_damaged_sheet_is_refused(read):
    with pytest.raises(UserError, match="damaged"):
        read(book_of(S=[["q"], ["x"]]), patch=(b"</sheetData>", b""))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setitem(limits.UNPACKED_BYTES, "xlsx", 1000)
    with pytest.raises(UserError, match="unpacks to"):
        read(book_of(S=[["q"]]))
