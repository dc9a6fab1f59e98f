import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from benchwright.errors import UserError
from benchwright.store import tables
from benchwright.store.sqlite import WorkspaceDatabase
from benchwright.workspace import Workspace


def open_database(folder):
    return WorkspaceDatabase(Workspace(folder, folder)).engine


def test_the_migrations_build_the_tables_that_the_code_uses(tmp_path):
    with open_database(tmp_path).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_store_from_a_newer_release_is_left_alone(tmp_path):
    open_database(tmp_path).dispose()
    with closing(sqlite3.connect(tmp_path / "store" / "store.sqlite")) as store:
        store.executescript("UPDATE alembic_version SET version_num = 'r9999'")
    with pytest.raises(UserError, match="newer Benchwright"):
        open_database(tmp_path)


def test_a_run_file_of_the_first_format_opens_whole(project):
    file = Path(__file__).with_name("format-1.parquet")
    summary = project.cli("show", file, "--json").json["criteria"]["right_rows"]
    assert (summary["scored"], summary["mean"]) == (30, pytest.approx(8 / 30))
    case = project.case("q03", file)
    assert case["results"]["right_rows"]["reason"] == "The rows differ. Missing: (1542100). Unexpected: (1981900)."
    assert (case["outputs"]["response"], case["trace"][0]["step"]) == ("The answer is 1,981,900.", "target")


def test_a_damaged_run_file_is_named(project):
    (project.path / "cut.parquet").write_bytes(Path(__file__).with_name("format-1.parquet").read_bytes()[:3000])
    assert "cut.parquet is not a run file, or is damaged" in project.refused("show", "cut.parquet")


def test_the_workspace_is_at_the_projects_root_from_wherever_it_is_asked(tmp_path, monkeypatch):
    monkeypatch.delenv("BENCHWRIGHT_WORKSPACE", raising=False)
    for folder in (".git", "evals/configs"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "evals")
    assert Workspace.find().path == Workspace.find(Path("configs/a.yaml")).path == tmp_path / ".benchwright"
    monkeypatch.setenv("BENCHWRIGHT_WORKSPACE", "/elsewhere")
    assert Workspace.find().path == Path("/elsewhere")
