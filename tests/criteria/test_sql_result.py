import itertools
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scoring import criterion

from benchwright.criteria.sql.difference import difference
from benchwright.criteria.sql.query import Rows

PAIRS = {
    "row order": ("SELECT a FROM t", "SELECT a FROM t ORDER BY a DESC", True),
    "column order and names": ("SELECT a, b FROM t", "SELECT b AS x, a AS y FROM t", True),
    "a comment": ("SELECT a FROM t WHERE a = 1", "SELECT a -- the key\nFROM t WHERE a = 1; -- done", True),
    "a code fence": ("SELECT a FROM t", "Try:\n```sql\nSELECT a FROM t\n```", True),
    "float noise": ("SELECT 0.3", "SELECT 0.1 + 0.2", True),
    "one and one point zero": ("SELECT 1", "SELECT 1.0", True),
    "nearly whole": ("SELECT 3", "SELECT 2.9999999999999996", True),
    "decomposed Hangul": ("SELECT '가'", "SELECT char(4352, 4449)", True),
    "json_each": ("SELECT 5", "SELECT value FROM json_each('[5]')", True),
    "nearly nothing": ("SELECT 0", "SELECT 0.1 + 0.2 - 0.3", True),
    "a fence on one line": ("SELECT 1", "```sql SELECT 1```", True),
    "a fence after words": ("SELECT 1", "Here: ```sql\nSELECT 1\n```", True),
    "a fence with no language": ("SELECT 1", "```SELECT\n1```", True),
    "inline code": ("SELECT 1", "`SELECT 1`", True),
    "after thinking": ("SELECT 1", "<think>\n```sql\nSELECT 2\n```\n</think>\nSELECT 1", True),
    "only in the thinking": ("SELECT 1", "<think>\n```sql\nSELECT 1\n```\n</think>\nSELECT 2", False),
    "noise in a huge float": ("SELECT 3.4e17", "SELECT 3.4000000000000006e17", True),
    "the schema": ("VALUES ('a'), ('b')", "SELECT name FROM pragma_table_info('t')", True),
    "large amounts": ("SELECT 12345678901.25", "SELECT 12345678901.26", False),
    "both empty": ("SELECT a FROM t WHERE 0", "SELECT b FROM t WHERE 0", True),
    "duplicate rows": ("SELECT a FROM t", "SELECT DISTINCT a FROM t", False),
    "a column twice": ("SELECT a, b FROM t", "SELECT a, a FROM t", False),
    "an extra column": ("SELECT a FROM t", "SELECT a, a FROM t", False),
    "columns swapped in one row": ("VALUES (1, 2), (3, 4)", "VALUES (1, 2), (4, 3)", False),
    "NULL and empty text": ("SELECT NULL", "SELECT ''", False),
    "number and text": ("SELECT 1", "SELECT '1'", False),
    "large ids": ("SELECT 9007199254740993", "SELECT 9007199254740992", False),
    "floats that differ": ("SELECT 0.333333", "SELECT 1.0 / 3", False),
    "a syntax error": ("SELECT 1", "SELEC 1", False),
    "no SQL": ("SELECT a FROM t WHERE 0", "", False),
    "only a comment": ("SELECT a FROM t WHERE 0", "-- nothing", False),
}


@pytest.fixture
def judge(project):
    with closing(sqlite3.connect(project.path / "my #1?.sqlite")) as database:
        database.executescript("CREATE TABLE t (a, b); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (2, 'z')")

    def judge(pairs, exit=0, evaluate=None, **options):
        project.cases([{"query": f"q{n}", "expected_sql": pair[0], "db": "my #1?"} for n, pair in enumerate(pairs)])
        criterion = {"type": "sql_result", "database": "{{ db }}.sqlite"} | options
        target = project.recorded("app", [pair[1] for pair in pairs], "sql")
        project.config({"app": target}, {"rows": criterion}, reference="expected_sql", evaluate=evaluate)
        return project.run(exit=exit), project.results() if exit != 2 else None

    return judge


def test_matching_rows_are_good_and_all_else_awaits_review(judge):
    ended, rows = judge(list(PAIRS.values()))
    found = {name: (row["status"], row["score"]) for name, row in zip(PAIRS, rows, strict=True)}
    assert found == {name: ("scored", 1) if pair[2] else ("pending", None) for name, pair in PAIRS.items()}
    summary = ended.run["criteria"]["rows"]
    assert (ended.run["status"], summary["mean"], summary["low"]) == ("needs_review", None, None)
    assert (summary["at_least"], summary["at_most"]) == (pytest.approx(18 / 31), 1)


def test_mismatch_bad_scores_zero_and_says_how_the_rows_differ(judge):
    _, (row, unknown) = judge(
        [("SELECT a, b FROM t", "SELECT b, a FROM t WHERE b < 'z'"), ("", "SELECT 1")], mismatch="bad"
    )
    assert (row["score"], row["label"], row["reason"]) == (
        0,
        "bad",
        "It returns 2 rows, not 3: 1 missing row. Missing: (2, 'z').",
    )
    assert unknown["status"] == "pending"


def test_a_mismatch_says_how(judge):
    reasons = {
        "SELECT b FROM t": "It lacks 1 column: a. The other columns agree.",
        "SELECT 9 AS n, b, a FROM t": "It returns 1 extra column: n. The other columns agree.",
        "SELECT a, b FROM t UNION ALL SELECT 3, NULL": "It returns 4 rows, not 3: 1 extra row. Unexpected: (3, NULL).",
        "SELECT replace(b, 'x', '가'), a FROM t": (
            "One cell differs, in the column b. Missing: (1, 'x'). Unexpected: (1, '가')."
        ),
        "SELECT c FROM t": "The SQL fails: no such column: c.",
    }
    _, rows = judge([("SELECT a, b FROM t", sql) for sql in reasons])
    assert [(row["label"], row["reason"]) for row in rows] == [("needs_review", text) for text in reasons.values()]


def test_genie_rules_round_to_four_digits_and_make_plain_misses_bad(judge):
    labels = {
        ("SELECT 1.0 / 3", "SELECT 0.33332"): "good",
        ("SELECT 123456", "SELECT 123461.5"): "good",
        ("SELECT a FROM t WHERE 0", "SELECT b FROM t WHERE 0"): "good",
        ("SELECT 1.0 / 3", "SELECT 0.333"): "bad",
        ("SELECT a FROM t", "SELECT c FROM t"): "bad",
        ("SELECT a FROM t", "SELECT a FROM t WHERE 0"): "bad",
        ("SELECT a FROM t", "SELECT a, b FROM t"): "bad",
        ("SELECT a, b FROM t", "SELECT a FROM t"): "needs_review",
        ("SELECT a FROM t", "SELECT DISTINCT a FROM t"): "needs_review",
    }
    assert [row["label"] for row in judge(list(labels), rules="genie")[1]] == list(labels.values())


@pytest.mark.parametrize(("ordered", "labels"), [(True, ["bad", "bad", "good"]), ("auto", ["bad", "good", "good"])])
def test_the_order_of_rows_can_count(judge, ordered, labels):
    backwards = "SELECT b, a FROM t ORDER BY b DESC"
    expected = ["SELECT a, b FROM t ORDER BY b", "SELECT a, b FROM (SELECT * FROM t ORDER BY b)", backwards + ", a"]
    assert [
        row["label"] for row in judge([(sql, backwards) for sql in expected], ordered=ordered, mismatch="bad")[1]
    ] == labels


def test_rows_are_kept_for_review_until_they_expire_and_never_go_into_a_run_file(judge, project):
    pair = ("SELECT 'con' || 'fidential' AS word", "SELECT 'other'")
    first = judge([pair])[0].run["id"]
    kept = project.case("c0")["results"]["rows"]["rows"]
    assert kept["expected"] == {"columns": ["word"], "rows": [["confidential"]], "differing": 1, "total": 1}
    project.cli("export", first, "--to", "run.parquet")
    assert "confidential" not in str(pq.read_table(project.path / "run.parquet").to_pylist())

    second = judge([pair], evaluate={"keep_rows": "1s"})[0].run["id"]
    time.sleep(1)
    for run in (first, second):
        (row,) = project.results(run)
        assert (row["reason"], row["output"]) == ("One cell differs, in the column word.", pair[1])
    assert not any(b"confidential" in file.read_bytes() for file in project.workspace.rglob("*.sqlite*"))


def test_a_broken_reference_is_the_benchmarks_error_and_check_finds_it(judge, project):
    _, (row,) = judge([("SELECT c FROM t", "SELECT c FROM t")], exit=3, mismatch="bad")
    assert (row["status"], row["reason"]) == ("error", "The benchmark's expected SQL fails: no such column: c.")
    assert "the expected SQL of case c0 fails: no such column: c." in project.refused("check", "demo.yaml")


def test_the_sql_can_change_nothing_and_reach_nothing_else(judge, project):
    before = (project.path / "my #1?.sqlite").read_bytes()
    statements = [
        "DELETE FROM t RETURNING a",
        "SELECT a FROM t; DROP TABLE t",
        "ATTACH 'made.sqlite' AS other",
        "VACUUM INTO 'made.sqlite'",
        "PRAGMA user_version = 3",
        "SELECT load_extension('none')",
    ]
    _, rows = judge([("SELECT a FROM t", sql) for sql in statements])
    assert all(row["reason"].startswith("The SQL fails") for row in rows)
    assert (project.path / "my #1?.sqlite").read_bytes() == before
    assert not (project.path / "made.sqlite").exists()


def test_an_endless_query_meets_a_limit(judge):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    _, rows = judge([("SELECT 1", endless.format(what)) for what in ("i", "count(*)")], timeout=0.5, max_rows=10)
    assert "more than 10 rows" in rows[0]["reason"]
    assert "more than 0.5 s" in rows[1]["reason"]


def test_a_missing_database_is_found_before_the_run(judge, project):
    assert (
        "cannot read other.sqlite: No such file"
        in judge([("SELECT 1", "SELECT 1")], exit=2, database="other.sqlite")[0].err
    )
    assert "not a database" in judge([("SELECT 1", "SELECT 1")], exit=2, database="cases.csv")[0].err
    assert not (project.path / "other.sqlite").exists()


def test_when_the_data_changes_the_baseline_is_run_again_and_nothing_regresses(judge, project):
    judge([(f"SELECT count(*) + {n} FROM t", f"SELECT {3 + n}") for n in range(8)], mismatch="bad")
    with closing(sqlite3.connect(project.path / "my #1?.sqlite")) as database:
        database.executescript("INSERT INTO t VALUES (3, 'w')")
    assert project.run("--baseline", "previous").comparison["criteria"]["rows"]["difference"] == 0


def tables(width, height):
    return st.lists(st.tuples(*[st.sampled_from([0, 1, None])] * width), min_size=height, max_size=height)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.data(), st.integers(1, 4), st.integers(0, 4))
def test_it_agrees_with_trying_every_order_of_columns(data, width, height):
    expected = data.draw(tables(width, height))
    # Shuffling each column by itself keeps its values, which is the hard case.
    columns = [data.draw(st.permutations(column)) for column in zip(*expected, strict=True)]
    actual = list(zip(*data.draw(st.permutations(columns)), strict=True))
    orders = itertools.permutations(range(width))
    matches = any(Counter(tuple(row[i] for i in order) for row in actual) == Counter(expected) for order in orders)
    assert (difference(Rows(["c"] * width, expected), Rows(["c"] * width, actual)) is None) == matches


def test_wide_results_need_no_search_of_all_orders():
    rows = [tuple((row * 7 + column) % 200 for column in range(200)) for row in range(200)]
    assert difference(Rows(["c"] * 200, rows), Rows(["c"] * 200, [row[::-1] for row in rows])) is None


@pytest.mark.parametrize("place", ["{{ db }}/shop", "u:a/b@{{ db }}/shop", "u:a/{{ db }}@host/shop"])
def test_a_key_fills_only_the_name_of_a_database(place):
    criterion("sql_result", database="postgresql://u:a/b@host/{{ db }}?user=a@b")
    with pytest.raises(ValueError, match="not the host or the login"):
        criterion("sql_result", database=f"postgresql://{place}")
