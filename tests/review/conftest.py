import io
import sqlite3

import pytest


@pytest.fixture
def sql(project):
    """Each case expects the number 1, so any other query awaits review."""
    sqlite3.connect(project.path / "db.sqlite").execute("CREATE TABLE t (a)").connection.close()

    def write(outputs, **sections):
        project.cases([{"query": f"q{n}", "expected_sql": f"SELECT 1 -- {n}"} for n in range(len(outputs))])
        criteria = {"rows": {"type": "sql_result", "database": "db.sqlite"}}
        project.config({"app": project.recorded("app", outputs)}, criteria, reference="expected_sql", **sections)

    return write


@pytest.fixture
def review(project, monkeypatch):
    def review(*arguments, run="latest", typed=None):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed or ""))
        ended = project.cli("review", run, *arguments, *(["--json"] if typed is None else []))
        assert ended.exit == 0, ended.err
        return ended.json if typed is None else ended

    return review
