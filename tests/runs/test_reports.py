import csv
import os
import pty
import subprocess
import sys
from contextlib import suppress

import openpyxl
import pytest
from markdown_it import MarkdownIt

from benchwright.tables.read import read_table

MARKUP = ["=1+1", "<script>alert(1)</script>", "[red]x[/red]", "a | b", "![](http://127.0.0.1/x.png)", "```\n# 제목"]


@pytest.fixture
def marked_up(project):
    project.cases([{"query": text, "expected_response": "fine"} for text in MARKUP])
    targets = {"old": project.recorded("old", ["fine"] * 6), "new": project.recorded("new", MARKUP)}
    project.config(targets, compare={"baseline": "old"})
    return project.run(exit=1)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_an_export_has_a_row_for_each_result_and_its_text_survives(project, marked_up, suffix):
    file = project.path / f"results.{suffix}"
    assert project.cli("export", marked_up.run["id"], "--to", file).exit == 0
    with read_table(file, ["case_id"]) as table:
        assert table.columns[:8] == "case_id repetition criterion status score label reason trace_id".split()  # noqa: SIM905
        assert [cells[table.index("output")] for _, cells in table.rows()] == MARKUP
    if suffix == "xlsx":
        assert "f" not in {cell.data_type for row in openpyxl.load_workbook(file).active for cell in row}
    else:
        assert "제목" in file.read_text()
    if suffix == "csv":
        assert not [cell for row in csv.reader(file.read_text().splitlines()) for cell in row if cell.startswith("=")]


def test_markup_stays_text_in_the_terminal_and_the_artifacts(project, marked_up, prefect_api):
    assert "[red]x[/red]" in project.cli("show", marked_up.run["id"], "--case", "c2").out
    page = prefect_api.artifacts(marked_up.json["url"])["demo-comparison"]
    html = MarkdownIt("commonmark").enable("table").render(page)
    assert "&lt;script&gt;" in html
    assert "![](http://127.0.0.1/x.png)" in html
    assert not [tag for tag in ("<script", "<img", "<a ", "<h1") if tag in html]


def test_an_escape_sequence_in_an_output_does_not_reach_the_terminal(project):
    project.cases(1)
    project.config({"app": project.recorded("app", ["\x1b[2Jgone"])})
    shown = project.cli("run", "demo.yaml").out
    assert "\\x1b[2Jgone" in shown
    assert "\x1b" not in shown


def test_show_prints_the_entry_that_run_printed(project, marked_up):
    assert project.cli("show", marked_up.run["id"], "--json").json == marked_up.run
    assert marked_up.run["id"] in project.cli("runs").out
    assert 'Did you mean "c1"?' in project.refused("show", "latest", "--case", "C1")


def test_a_run_records_its_commit(project):
    subprocess.run(
        "git init -q && git -c user.name=t -c user.email=t@t commit -q --allow-empty -m t", shell=True, check=True
    )
    project.cases(1)
    project.config({"app": project.recorded("app", ["x"])})
    assert project.run().run["commit"] == subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()


def test_build_writes_every_key_and_runs_no_target(project, server, judged):
    judged(2)
    built = project.cli("build", "demo.yaml", "--to", "set.csv", "--json").json
    assert (built["benchmark"]["cases"], built["usage"]["calls"], server.seen) == (2, 0, [])
    lines = (project.path / "set.csv").read_text(encoding="utf-8-sig").splitlines()
    assert list(csv.reader(lines))[:2] == [
        ["case_id", "query", "expected_response"],
        ["c0", "question 0", "question 0"],
    ]
    assert project.run().json["benchmark"] == built["benchmark"]


def test_a_terminal_shows_progress(project, server, judged):
    server.delay = 0.1
    judged(40)
    ours, theirs = pty.openpty()
    process = project.start("run", "demo.yaml", stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    drawn = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            drawn += chunk
    assert (process.wait(), b"40/40" in drawn) == (0, True)


@pytest.mark.parametrize("command", [["--help"], ["runs"], ["show", "latest"], ["approve", "latest"]])
def test_commands_that_only_read_import_no_heavy_library(project, marked_up, command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "benchwright", *command], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert not imported & {"prefect", "litellm", "pandas", "great_expectations", "alembic", "aiohttp"}


@pytest.mark.parametrize("command", [["export", "latest"], ["build", "demo.yaml"]])
@pytest.mark.parametrize("file", ["cases.csv", "old.csv"])
def test_no_export_overwrites_what_the_pipeline_reads(project, marked_up, command, file):
    assert "would be lost" in project.refused(*command, "--to", file)
