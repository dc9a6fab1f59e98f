import hashlib
import io
import itertools
import json
import subprocess
import sys
import unicodedata

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.worksheet.table import Table
from pydantic import ValidationError

from benchwright.benchmark.case import Case
from benchwright.benchmark.ingest import ingest
from benchwright.benchmark.mapping import map_cases
from benchwright.benchmark.version import Benchmark
from benchwright.config.options import Unquoted
from benchwright.config.sources import KeyMap, Source
from benchwright.errors import UserError

QA = {"input": {"query": "q"}, "reference": {"expected_response": "a"}}


@pytest.fixture
def build(tmp_path):
    def build(*entries, database_keys=(), **options):
        """An entry is a path, the text of a csv file, or a source's options with that text under `csv`."""
        sources = []
        for at, entry in enumerate(entries):
            if isinstance(entry, str | dict):
                entry = {"csv": entry} if isinstance(entry, str) else dict(entry)
                entry["path"] = tmp_path / f"{at}.csv"
                entry["path"].write_text(entry.pop("csv"), encoding="utf-8")
            sources.append(Source.model_validate(entry))
        key_map = KeyMap.model_validate(QA | options)
        return map_cases(ingest(sources, key_map), key_map, database_keys=database_keys).freeze("faq")

    return build


def ids_by(benchmark, key):
    return dict(zip(benchmark.values(key), benchmark.ids, strict=True))


def test_columns_become_keys_with_their_roles(build):
    benchmark = build(
        "No,Q,A,Author,\n7," + unicodedata.normalize("NFD", "금리") + ",,QA,\n",
        reference={"expected_response": "a", "hint": None},
        metadata={"release": {"value": Unquoted("3.10")}},
        id="no",
    )
    references = {"expected_response": None, "hint": None}
    assert benchmark.cases() == [Case("7", "7", {"query": "금리"}, references, {"release": "3.10", "author": "QA"})]


def test_files_are_appended_each_with_its_own_columns_and_filter(build):
    benchmark = build(
        "q,a,note\nx,1,kept\n",
        {
            "csv": "title\n질문,a,use\ny,2,Y\nz,3,N\nw,4,\n",
            "columns": {"query": "질문", "team": {"value": "B"}},
            "where": {"use": ["y", None]},
            "unmapped": "drop",
        },
        metadata={"team": {"value": "A"}},
    )
    assert [list(case.values.values()) for case in benchmark.cases()] == [
        ["x", "1", "A", "kept"],
        ["y", "2", "B", None],
        ["w", "4", "B", None],
    ]
    origins = [benchmark.origins()(position, "query") for position in range(3)]
    assert [(origin["file"], origin["row"]) for origin in origins] == [("0.csv", 2), ("1.csv", 3), ("1.csv", 5)]


def test_an_unmapped_column_never_overwrites_a_key(build):
    assert build("q,a,query\nx,y,SELECT 1\n").cases()[0].metadata == {"source_query": "SELECT 1"}


def test_every_problem_is_reported_at_once_under_its_option(build, tmp_path):
    with pytest.raises(UserError) as raised:
        build(
            "id,질문,정답\n1,x,y\n",
            tmp_path / "gone.csv",
            {"csv": "id,q,a\n1,x,y\n", "columns": {"query": "Question", "qeury": "q"}, "where": {"use": "Y"}},
            {"csv": "id,q,a\n1,x,y\n", "sheet": "FAQ"},
            {"csv": "id,q,a\n1,x,y\n", "where": {"query": "z"}},
            "id,q,a\n1,x,y\n,x,y\n",
            "id,q,a\n 1,x,y\n",
            id="id",
        )
    assert [problem.option for problem in raised.value.problems] == [
        ("map", "input", "query"),
        ("map", "reference", "expected_response"),
        ("ingest", 1),
        ("ingest", 2, "columns", "qeury"),
        ("ingest", 2, "columns", "query"),
        ("ingest", 2, "where", "use"),
        ("ingest", 3, "sheet"),
        ("ingest", 4, "where"),
        ("map", "id"),
        ("map", "id"),
    ]
    assert "Its columns are: id, 질문, 정답." in raised.value.problems[0].message
    assert '6.csv, row 2: the id "1" is also that of 5.csv, row 2' in raised.value.problems[-1].message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"input": []}, "at least one input"),
        ({"input": ["q"], "metadata": ["Q"]}, "again under metadata"),
        ({"input": ["case_id"]}, "cannot be a key"),
        ({"input": {"q": {"valeu": "x"}}}, "for a constant"),
    ],
)
def test_a_map_that_cannot_work_is_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        KeyMap.model_validate(options)


def test_an_error_cell_is_refused_in_a_reference_and_kept_in_metadata(build, tmp_path):
    book = openpyxl.Workbook()
    for row in (["q", "a", "note"], ["x", "y", "#N/A"], ["x", "#REF!"], ["=B2", "y"]):
        book.active.append(row)
    book.save(path := tmp_path / "t.xlsx")
    with pytest.raises(UserError, match=r'(?s)row 4, column "q": the formula =B2.*row 3, column "a": .* #REF!'):
        build(path)
    key_map = KeyMap.model_validate(QA)
    assert ingest([Source(path=path, last_row=2)], key_map).sources[0].columns["note"] == ["#N/A"]


@pytest.mark.parametrize("footer", ["합계,,30", "※ 세전 기준,,"])
def test_a_footer_is_not_a_case_unless_last_row_says_so(build, footer):
    text = f"q,a,n\nx,y,10\nz,w,20\n{footer}\n"
    with pytest.raises(UserError, match="`last_row: 3` to leave it out"):
        build(text)
    assert [len(build({"csv": text, "last_row": last})) for last in (3, 4)] == [2, 3]


def test_notes_below_an_excel_table_are_not_taken_for_cases(build, tmp_path):
    book = openpyxl.Workbook()
    for row in (["q", "a"], ["x", "y"], ["added", "later"], ["Checked in May"]):
        book.active.append(row)
    book.active.add_table(Table(displayName="Cases", ref="A1:B2"))
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(UserError, match="`last_row: 3` to leave it out"):
        build(tmp_path / "t.xlsx")


def test_a_list_key_takes_json_or_one_plain_text(build):
    text = 'q,a\n1,"[""a"", {""id"": 2}]"\n2,[]\n3,\n4,[공지] 금리\n5,"{""name"": ""f""}"\n'
    values = build(text, reference={"expected_tools": "a"}).values("expected_tools")
    assert values == [["a", {"id": 2}], [], None, ["[공지] 금리"], [{"name": "f"}]]


@pytest.mark.parametrize("text", ["[FAQ]", "[제3조, 제4조]", "[1] Kim, 2020 [2]"])
def test_a_text_in_brackets_is_a_text(build, text):
    assert build(f'q,a\nx,"{text}"\n', reference={"reference_context": "a"}).values("reference_context") == [[text]]


@pytest.mark.parametrize("cell", ["['a']", "[“a”]", '"[search, book]"', '"[""a"",]"'])
def test_a_mistyped_list_is_refused(build, cell):
    with pytest.raises(UserError, match=r'row 2, column "a": .* is not valid JSON'):
        build(f"q,a\nx,{cell}\n", reference={"expected_tools": "a"})


def test_half_a_character_is_refused(build, tmp_path):
    (tmp_path / "t.jsonl").write_text('{"q": "cut \\ud83d", "a": "y"}')
    with pytest.raises(UserError, match="half of a character"):
        build(tmp_path / "t.jsonl")


def test_an_id_is_a_fixed_hash_of_the_inputs(build):
    assert build("q,a\n금리,y\n").ids == ["c" + hashlib.sha256('{"query": "금리"}'.encode()).hexdigest()[:12]]


def test_ids_survive_reordering_new_rows_spacing_and_new_references(build):
    before = ids_by(build("q,a,n\nx y,1,first\nz,2,second\n"), "n")
    after = ids_by(build("q,a,n\nnew,0,new\nz,changed,second\n x\xa0y ,1,first\n"), "n")
    assert before.items() < after.items()


def test_rows_that_share_inputs_or_have_none_get_their_own_ids_in_any_order(build):
    rows = ["x,1,a\n", "x,2,b\n", "x,2,c\n", ",1,d\n", ",1,e\n"]
    forward, backward = (ids_by(build("q,a,n\n" + "".join(order)), "n") for order in (rows, rows[::-1]))
    assert forward == backward
    assert len(set(forward.values())) == 5


@pytest.mark.parametrize("rows", [["x,1,a", "x,1,b", "x,1,c"], ["x,,a", "x,1,b", "x,2,"], ["x y,1,", "x  y,1,"]])
def test_no_id_passes_to_another_row_among_those_that_were_tied(build, rows):
    owners = {}
    for some in [rows, *itertools.combinations(rows, 2)]:
        for case_id, row in zip(build("q,a,n\n" + "\n".join(some)).ids, some, strict=True):
            assert owners.setdefault(case_id, row) == row
    assert not any(build(f"q,a,n\n{row}").ids[0] in owners for row in rows)


def test_the_deletion_of_a_copy_cannot_reach_the_row_that_remains(build):
    assert len({case_id for times in (1, 2, 3) for case_id in build("q\n" + "x\n" * times, reference=[]).ids}) == 6


def test_duplicates_conflicts_and_empty_inputs_are_warned_of(build):
    assert build("id,q,a\n1,x,y\n2,x,y\n3,z,1\n4,z,2\n5,,y\n6,w,1\n7,w,\n", id="id").warnings == [
        "1 duplicate case: 2 = 1",
        "1 input with conflicting references: 3 / 4",
        "1 case with empty inputs: 5",
    ]
    assert len(set(build("q,a\nx,y\nx,y\nx,y\n").ids)) == 3


def pattern_of_groups(benchmark):
    groups = [case.group for case in benchmark.cases()]
    return [groups.index(group) for group in groups]


def test_the_same_sql_on_the_same_database_is_a_group(build):
    text = "q,a,db\n1,SELECT 1,x\n2,SELECT 1,x\n3,SELECT 1,y\n4,,x\n5,,x\n"
    sql = {"reference": {"expected_sql": "a"}}
    assert pattern_of_groups(build(text, database_keys=["db"], **sql)) == [0, 0, 2, 3, 4]
    assert pattern_of_groups(build(text, **sql)) == [0, 0, 0, 3, 4]
    assert pattern_of_groups(build(text, group=[], **sql)) == [0, 1, 2, 3, 4]


def test_named_keys_form_groups_and_blanks_do_not(build):
    text = "q,a,Intent\n1,,rate\n2,,\n3,,rate\n4,,\n"
    assert pattern_of_groups(build(text, group="Intent")) == [0, 1, 0, 3]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl", "parquet"])
def test_an_export_ingests_as_the_same_version(build, tmp_path, suffix):
    text = 'id,q,a,code\n-1,=1+1,"[{""name"": ""검색""}]",007\n2,"a\nb",,\n'
    original = {"id": "id", "reference": {"expected_tools": "a"}, "metadata": {"team": {"value": "QA"}}}
    benchmark = build(text, **original)
    benchmark.export(path := tmp_path / f"out.{suffix}")
    for key_map in (original, {"input": ["query"], "reference": ["expected_tools"]}):
        again = build(path, **key_map)
        assert (again.version, again.cases()) == (benchmark.version, benchmark.cases())


def test_a_version_follows_the_content_and_not_the_layout(build):
    version = build("q,a,m,n\nx,y,1,2\n").version
    assert version == "e5f84cca434f"  # Stored runs name versions, so the recipe must not change.
    assert build("title\nN;M;A;Q\n2;1;y;x\n").version == version
    assert build("q,a,m,n\nx,y,1,3\n").version != version
    assert build("q,a,m,n\nx,y,1,2\n", group="m").version != version
    assert build("q,a,m,n\nx,y,1,2\n", reference={"expected_response": "a", "m": "m"}).version != version


def test_a_benchmark_may_have_no_rows(build):
    for benchmark in (build(), build("q,a\n")):
        benchmark.write(file := io.BytesIO())
        assert (Benchmark.read(file).cases(), list(benchmark.keys)) == ([], ["query", "expected_response"])


def test_a_stored_version_gives_its_cases_in_batches(build):
    build("q,a,db\n1,x,d\n2,,e\n3,x,d\n", reference={"history": "a"}).write(file := io.BytesIO())
    benchmark = Benchmark.read(file)
    assert [case.inputs["query"] for case in benchmark.cases(1, 9)] == ["2", "3"]
    benchmark.cases()[0].references["history"].append("changed by a caller")
    assert list(benchmark.distinct(["db", "history"])) == [{"db": "d", "history": ["x"]}, {"db": "e", "history": None}]


def stored(number):
    about = {"format": number, "name": "n", "version": "v", "keys": {"k": "input"}, "nested": ["k"], "warnings": []}
    columns = {"id": ["1"], "group": ["g"], "origin.file": ["f"], "origin.sheet": ["s"], "origin.row": [2]}
    table = pa.table(columns | {"key.k": ["[1]"]}, metadata={"benchwright.benchmark": json.dumps(about)})
    pq.write_table(table, file := io.BytesIO())
    return file


def test_the_first_stored_format_opens_and_an_unknown_one_is_refused():
    assert Benchmark.read(stored(1)).cases() == [Case("1", "g", {"k": [1]}, {}, {})]
    with pytest.raises(UserError, match="newer Benchwright"):
        Benchmark.read(stored(999))
    with pytest.raises(UserError, match="not a stored benchmark"):
        Benchmark.read(io.BytesIO(b"something else"))


def test_a_plain_csv_is_built_without_the_slow_imports(tmp_path):
    (tmp_path / "t.csv").write_text("q\nx\n")
    script = """
import io, sys
from benchwright.config.sources import KeyMap, Source
assert "pyarrow" not in sys.modules
from benchwright.benchmark import ingest, mapping, version
keys = KeyMap(input=["q"])
mapping.map_cases(ingest.ingest([Source(path="t.csv")], keys), keys).freeze("n").write(file := io.BytesIO())
version.Benchmark.read(file).cases()
print({"pandas", "openpyxl", "chardet"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "set()\n"
