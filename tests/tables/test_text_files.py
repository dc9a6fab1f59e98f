import codecs
import unicodedata

import pytest

from benchwright.errors import UserError
from benchwright.tables import limits
from benchwright.tables.encoding import decode
from benchwright.tables.read import read_table

CLEAN = '질문,answer\n금리는 얼마인가요?,"연 3%, 세전"\n영업 시간,"9시\n""평일"""\n'
ROWS = [["금리는 얼마인가요?", "연 3%, 세전"], ["영업 시간", '9시\n"평일"']]


@pytest.fixture
def read(tmp_path):
    def read(content, wanted=("q", "a"), name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with read_table(path, wanted, **options) as table:
            positions = [table.index(column) for column in wanted]
            return [[cells[at] for at in positions] for _, cells in table.rows()]

    return read


SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "cp949": CLEAN.encode("cp949"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",a", ";a").replace(',"', ';"'),
    "tabs": CLEAN.replace(",a", "\ta").replace(',"', '\t"'),
    "sep line": "sep=^\n" + CLEAN.replace(",a", "^a").replace(',"', '^"'),
    "spaces after commas": CLEAN.replace(",a", ", a").replace(',"', ', "'),
    "title": "은행 FAQ, 2024, 초안\n\n" + CLEAN,
    "blank rows": CLEAN.replace("\n영업", "\n,\n  \n영업") + ",\n\n",
    "rows end in a comma": CLEAN.replace('"\n', '",\n'),
    "untidy header": CLEAN.replace("질문,answer", unicodedata.normalize("NFD", " 질문\xa0,ANSWER ")),
    "code fence": f"```csv\n{CLEAN}```\n",
    "two files joined": CLEAN.replace("\n영업", "\n\ufeff질문,answer\n영업"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_csv_reads_the_same_however_it_was_saved(read, way):
    assert read(SAVED[way], ["질문", "answer"]) == ROWS


@pytest.mark.parametrize(("text", "codec"), [("it’s 5 €", "cp1252"), ("Müller", "cp1252"), ("오늘", "cp949")])
def test_one_foreign_cell_among_many_english_rows_is_decoded(text, codec):
    content = "q,a\n" + "How are you?,Fine\n" * 20_000 + f"Say it,{text}\n"
    assert decode(content.encode(codec)) == content


def test_a_named_encoding_is_obeyed_strictly():
    assert decode("привет".encode("cp1251"), "cp1251") == "привет"
    with pytest.raises(UserError, match="not valid utf-8"):
        decode("안녕".encode("cp949"), "utf-8")
    with pytest.raises(UserError, match='no encoding is named "korean-ish"'):
        decode(b"a", "korean-ish")


def test_cells_stay_as_typed(read):
    typed = ["00123", "2005.10", "NA", "None", "1e5", "1234567890123456789", " spaced ", "'+' 버튼", "{{7*7}}", "#REF!"]
    assert read("q,a\n" + "".join(f"x,{text}\n" for text in typed), ["a"]) == [[text] for text in typed]


def test_a_short_row_ends_in_blanks(read):
    assert read("q,a\nx\ny, \n") == [["x", None], ["y", None]]


def test_a_case_that_mentions_a_column_is_not_taken_for_the_header(read):
    assert read(",q,kind\n0,Why?,q\n", ["q"]) == [["Why?"]]


def test_a_title_that_names_a_column_is_not_taken_for_the_header(read):
    assert read("q\nq,a\nx,y\n", ["q"]) == [["x"]]


def test_header_row_picks_the_header(read):
    assert read("q,a\nold,old\n\nq,a,b\nx,y,z\n", header_row=4) == [["x", "y"]]
    with pytest.raises(UserError, match=r"header_row: row 9 of t\.csv is empty"):
        read("q,a\n", header_row=9)


def test_quotes_that_were_not_doubled_are_kept(read):
    assert read('q,a\n"Is it "in stock", or not?",yes\n') == [['Is it "in stock", or not?', "yes"]]
    assert read('q\ta\n"Yes" he said\tno\n', name="t.tsv") == [['"Yes" he said', "no"]]


@pytest.mark.parametrize("rest", ['x,"open\ny,z\n', 'x,"open\ny,"z"\nv,w\n', 'x,"cut off'])
def test_an_unclosed_quote_is_refused_where_it_opens(read, rest):
    with pytest.raises(UserError, match=r"t\.csv, row 3: a quote on line 3"):
        read("q,a\n1,2\n" + rest)


def test_every_row_with_too_many_fields_is_named(read):
    with pytest.raises(UserError, match=r"(?s)row 3: 3 fields under a header of 2.*row 5: 3 fields"):
        read("q,a\nx,y\nx,1,000\nx,y\nwell, why?,\n")


def test_a_repeated_header_must_be_named_by_its_column(read):
    with pytest.raises(UserError, match=r'"a \(B\)" or "A \(C\)"'):
        read("q,a,A\nx,y,z\n")
    assert read("q,a,A\nx,y,z\n", ["a (C)"]) == [["z"]]


def test_a_missing_column_lists_those_of_the_likeliest_header(read):
    with pytest.raises(UserError, match=r'no column "q" in t\.csv\. Its columns are: 질문, 정답\.'):
        read("제목\n질문;정답\n가, 나, 다;라\n마;바\n")


def test_json_scalars_stay_as_typed_and_nested_values_stay_json(read):
    lines = '{"q": 2005.10, "a": true}\n\n{"a": [1, {"n": 2.5}], "q": null}\n{"q": 1e5, "a": ""}\n{"q": "\\ud55c"}'
    assert read(lines, name="t.jsonl") == [["2005.10", "true"], [None, [1, {"n": 2.5}]], ["1e5", None], ["한", None]]


def test_a_json_key_that_first_appears_late_is_a_column(read):
    assert read('{"q": "x"}\n' * 500 + '{"q": "x", "a": "y"}\n', name="t.jsonl")[-1] == ["x", "y"]


@pytest.mark.parametrize(
    ("line", "cause"), [('{"q": 1,}', "not JSON"), ("[1]", "a JSON array"), ('{"q": 1, "q": 2}', 'the key "q" is')]
)
def test_a_bad_json_line_is_named(read, line, cause):
    with pytest.raises(UserError, match=f"t.jsonl, line 2: {cause}"):
        read('{"q": 1, "a": 2}\n' + line, name="t.jsonl")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.xls", b"x", r"\.csv, \.tsv, \.xlsx, \.jsonl, \.parquet"),
        ("t.csv", b"", "is empty"),
        ("t.csv", b"\n \n", "is empty"),
        ("t.jsonl", b"\n", "is empty"),
        ("t.csv", b"PK\x03\x04\x14\x00\x00\x00\x81\xff\x00\x9d", "not valid"),
        ("t.xlsx", b"q,a\n", "not a workbook"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "has a password"),
        ("t.parquet", b"q,a\nx,y\nx,y\n", "not Parquet"),
    ],
)
def test_a_file_that_is_no_table_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(content, name=name)


def test_a_wrong_path_says_what_is_there(tmp_path):
    (tmp_path / "faq.csv").write_text("q\n")
    with pytest.raises(UserError, match=r'Did you mean "faq\.csv"'), read_table(tmp_path / "fqa.csv", []):
        pass
    with pytest.raises(UserError, match="is a folder"), read_table(tmp_path, []):
        pass


def test_an_option_for_another_format_is_refused(read):
    with pytest.raises(UserError, match="sheet: it does not apply"):
        read("q,a\n", sheet="FAQ")


def test_a_long_cell_is_read_up_to_the_limit(read):
    assert read("q,a\nx," + "y" * 200_000) == [["x", "y" * 200_000]]
    with pytest.raises(UserError, match="row 2: a cell is over the limit"):
        read("q,a\nx," + "y" * (limits.CELL_CHARACTERS + 1))


def test_a_file_over_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 5)
    with pytest.raises(UserError, match="Split the file"):
        read("q,a\nx,y\n")
