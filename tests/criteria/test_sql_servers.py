import threading

import database_servers
import duckdb
import pytest
from database_servers import PASSWORD, execute
from project import wait_for

SETUP = (
    "DROP TABLE IF EXISTS t",
    "CREATE TABLE t (a INTEGER, b VARCHAR(9), price DECIMAL(22, 2))",
    "INSERT INTO t VALUES (1, '가', 0.10), (2, 'y%%', 0.20), (2, 'z', 12345678901234567890.01)",
)
SLOW = {
    "duckdb": "SELECT sum(hash(range)) FROM range(100000000000)",
    "postgres": "SELECT pg_sleep(60)",
    "mariadb": "SELECT sum(crc32(seq)) FROM seq_1_to_100000000000",
}


@pytest.fixture(scope="module")
def postgres():
    with database_servers.postgres() as url:
        yield url


@pytest.fixture(scope="module")
def mariadb():
    with database_servers.mariadb() as url:
        yield url


@pytest.fixture
def judge(project, request):
    def judge(kind, pairs, exit=0, database=None, **options):
        if kind == "duckdb":
            with duckdb.connect(project.path / (address := "shop.db")) as connection:
                connection.execute(";".join(SETUP).replace("%%", "%"))
        else:
            execute(address := request.getfixturevalue(kind), *SETUP)
        project.cases([{"query": f"q{n}", "expected_sql": pair[0]} for n, pair in enumerate(pairs)])
        criterion = {"type": "sql_result", "database": database or address} | options
        target = project.recorded("app", [pair[1] for pair in pairs], "sql")
        project.config({"app": target}, {"rows": criterion}, reference="expected_sql")
        ended = project.run(exit=exit)
        return ended.err if exit == 2 else project.results()

    return judge


@pytest.mark.parametrize("kind", SLOW)
def test_each_database_gives_the_same_verdicts(judge, project, kind):
    verdicts = {
        ("SELECT a, b FROM t", "```sql\nSELECT b AS x, a FROM t ORDER BY a DESC; -- done\n```"): "The same 3 rows",
        ("SELECT 'y%'", "SELECT b FROM t WHERE b LIKE 'y%' AND ':a' <> '?'"): "The same 1 row",
        ("SELECT sum(price) FROM t WHERE price < 1", "SELECT CAST(0.1 AS FLOAT8) + 0.2"): "The same 1 row",
        ("SELECT 1", "SELECT 1.00"): "The same 1 row",
        ("SELECT max(price) FROM t", "SELECT max(price) + 0.01 FROM t"): "One cell differs",
        ("SELECT a FROM t", "SELECT DISTINCT a FROM t"): "1 missing row. Missing: (2).",
        ("SELECT 1", "SELECT c FROM t"): "The SQL fails",
        ("SELECT 1", "SELECT 1 FROM t, t AS u, t AS v"): "more than 20 rows",
        ("SELECT 1", SLOW[kind]): "more than 1 s (timeout)",
        ("SELECT c FROM t", "SELECT 1"): "The benchmark's expected SQL fails",
        ("SELECT a, 'url (x); y' FROM t", "SELECT a AS xp_total, 'url (x); y' FROM t"): "The same 3 rows",
    }
    pairs = [(one, other.replace("FLOAT8", "DOUBLE") if kind == "mariadb" else other) for one, other in verdicts]
    rows = judge(kind, pairs, exit=3, timeout=1, max_rows=20)
    assert [row["reason"] for row, said in zip(rows, verdicts.values(), strict=True) if said not in row["reason"]] == []
    (problem,) = project.cli("check", "demo.yaml", "--json").json["problems"]
    assert "the expected SQL of case c9 fails" in problem["message"]


@pytest.mark.parametrize("kind", SLOW)
def test_the_sql_can_change_nothing_and_reach_nothing_else(judge, project, request, kind):
    project.write("private.txt", "private words")
    made, private = project.path / "made.csv", project.path / "private.txt"
    statements = ["DELETE FROM t", "SELECT 1; COMMIT; DROP TABLE t", "CREATE TABLE u AS SELECT 1", "SELECT 1 INTO u"]
    statements += {
        "duckdb": [f"COPY t TO '{made}'", f"FROM read_text('{private}')", f"ATTACH '{made}'", "LOAD httpfs"],
        "postgres": [
            "WITH gone AS (DELETE FROM t RETURNING a) SELECT * FROM gone",
            "SELECT * FROM t FOR UPDATE",
            f"COPY t TO '{made}'",
            "SELECT PG_READ_FILE('PG_VERSION')",
            "SELECT ('PG_VERSION'::text).pg_read_file",
            r"""SELECT U&"pg_r\0065ad_file"('PG_VERSION')""",
            "SELECT query_to_xml('SELECT pg_read' || '_file(''PG_VERSION'')', true, true, '')",
            "SELECT set_config('statement_timeout', '0', false)",
        ],
        "mariadb": [f"SELECT 1 INTO OUTFILE '{made}'", f"SELECT load_file('{private}')", "SELECT 1 /*! INTO @a */"],
    }[kind]
    address = None
    if (
        kind == "mariadb"
    ):  # It sees no comment here, and some drivers let several statements through, as this flag does.
        statements.append("SELECT 1 --\xa0a FROM (SELECT 1 AS `\xa0a`) AS u; COMMIT")
        address = f"{request.getfixturevalue(kind)}?client_flag=65536"
    pairs = [("SELECT a FROM t", sql) for sql in [*statements, "SELECT a + 0 FROM t"]]
    rows = judge(kind, pairs, database=address, concurrency=1)
    assert [row["output"] for row in rows if not row["reason"].startswith("The SQL fails")] == ["SELECT a + 0 FROM t"]
    assert (rows[-1]["reason"], made.exists()) == ("The same 3 rows as expected.", False)


@pytest.mark.parametrize("kind", ["duckdb", "postgres"])
def test_an_error_quotes_no_cell_since_it_would_never_expire(judge, project, kind):
    (row,) = judge(kind, [("SELECT 1", "SELECT CAST(b AS INTEGER) FROM t")])
    assert "'…'" in row["reason"]
    assert "가" not in str(project.case("c0"))


def test_lists_and_not_a_number_equal_themselves(judge):
    pairs = [("SELECT [1, 2], {'a': 1}, 'nan'::DOUBLE", "SELECT 'nan'::DOUBLE, {'a': 1}, [1, 2]")]
    pairs += [("SELECT 1, 2", "PIVOT (SELECT a FROM t) ON a USING count(*)")]
    assert [row["label"] for row in judge("duckdb", pairs, database="duckdb:///shop.db")] == ["good", "good"]


def once_running(url, text, *statements):
    running = f"FROM pg_stat_activity WHERE wait_event = '{text}'"

    def interfere():
        wait_for(lambda: execute(url, f"SELECT 1 {running}"))
        execute(url, *(statement.format(running=running) for statement in statements))

    (thread := threading.Thread(target=interfere)).start()
    return thread


def test_both_queries_see_one_snapshot_and_the_next_run_a_new_one(judge, project, postgres):
    writer = once_running(postgres, "PgSleep", "INSERT INTO t (a) VALUES (4)")
    slow = "SELECT count(*) FROM t, pg_sleep(1)"
    rows = judge("postgres", [("SELECT count(*) FROM t", "SELECT 3"), (slow, "SELECT count(a) FROM t")], concurrency=1)
    writer.join()
    assert [row["label"] for row in rows] == ["good", "good"]
    project.run("--outputs-from", "latest", "--limit", "1")
    assert project.results()[0]["reason"].endswith("Missing: (4). Unexpected: (3).")


@pytest.mark.parametrize("end", ["terminate", "cancel"])
def test_a_query_that_the_server_ends_is_tried_again_and_never_held_against_the_target(judge, postgres, end):
    ending = once_running(postgres, "PgSleep", f"SELECT pg_{end}_backend(pid) {{running}}")
    (row,) = judge("postgres", [("SELECT 1", "SELECT 1 FROM pg_sleep(1)")], mismatch="bad")
    ending.join()
    assert row["label"] == "good"


def test_no_more_queries_run_at_once_than_concurrency_allows(judge):
    others = "SELECT count(*) <= 2 FROM pg_stat_activity, pg_sleep(0.1) WHERE xact_start NOTNULL AND usename = 'root'"
    others += " AND backend_type = 'client backend'"
    assert {row["label"] for row in judge("postgres", [("SELECT true", others)] * 8, concurrency=2)} == {"good"}


def test_a_database_that_cannot_be_used_is_named_beforehand_without_its_password(judge, project, postgres):
    pairs = [("SELECT 1", "SELECT 1")]
    refused = judge("postgres", pairs, exit=2, database=postgres.replace(PASSWORD, "very@wr0ng-password"))
    assert "password authentication failed" in refused
    assert "wr0ng" not in refused
    assert "%40" in judge("postgres", pairs, exit=2, database=postgres.replace(PASSWORD, "a@127.0.0.1/c"))
    assert "driver is not installed" in judge("postgres", pairs, exit=2, database="nosuch://127.0.0.1/db")
    assert "works on SQLite only" in judge("postgres", pairs, exit=2, stress=True)
    judge("postgres", pairs)
    assert PASSWORD not in project.cli("show", "latest", "--json").out
