"""A benchmark is built from files in git, and costs only what changed."""

import shutil

import pytest
from project import wait_for
from scripted_server import refusal
from writer import write

QUESTIONS = {
    "name": "questions",
    "tool": "generator",
    "template": "question_from_document",
    "sources": {"source_document": "document"},
    "target": "query",
}
ANSWERS = {"name": "answers", "tool": "generator", "template": "expected_response", "target": "expected_response"}
TITLES = {"name": "titles", "tool": "generator", "instruction": "A title.", "sources": ["document"], "target": "title"}
MAP = {"id": "id", "input": {"query": None}, "reference": {"expected_response": None}}


@pytest.fixture
def pipeline(project, steps):
    def documents(*texts):
        project.cases([{"document": text} for text in texts])

    def configure(questions=QUESTIONS):
        steps(questions, ANSWERS, TITLES, validators=[{"name": "fit", "template": "relevance"}], map=MAP)

    documents("가", "나", "다")
    configure()
    configure.documents = documents
    return configure


def made(ended):
    return {name: step["made"] for name, step in ended.steps.items()}


def test_a_fresh_clone_with_no_model_and_no_key_builds_the_same_version(project, pipeline, server):
    first = project.build()
    lock = (project.path / "demo.lock.jsonl").read_bytes()
    shutil.rmtree(project.workspace)
    elsewhere = ("--set", "models.writer.base_url=http://127.0.0.1:1", "--set", "models.writer.api_key=${NOT_SET}")
    assert project.build(*elsewhere).version == project.build("--frozen").version == first.version
    assert (len(server.seen), (project.path / "demo.lock.jsonl").read_bytes()) == (12, lock)
    assert "가".encode() in lock
    assert server.url.encode() not in lock


def test_a_change_costs_only_what_depends_on_it_and_edits_survive(project, pipeline):
    project.build()
    project.edit("--set", "c2", "title", "mine")
    pipeline.documents("가", "바뀜", "다")
    assert project.cli("check", "demo.yaml", "--json").json["estimate"]["calls"] == 4
    assert made(project.build()) == {"questions": 1, "answers": 1, "titles": 1, "fit": 1}
    pipeline(QUESTIONS | {"instruction": "Shorter."})
    built = project.build()
    assert made(built) == {"questions": 2, "answers": 2, "titles": 0, "fit": 2}
    assert (built.rows["c2"]["title"], built.steps["questions"]["stale"]) == ("mine", ["c2"])


def test_in_an_edited_row_generated_cells_stay_until_refresh(project, pipeline):
    first = project.build().rows
    project.edit("--set", "c0", "query", "mine", "--set", "c1", "expected_response", "mine too")
    built = project.build()
    assert built.rows["c0"]["expected_response"] == first["c0"]["expected_response"]
    assert built.steps["answers"]["stale"] == ["c0"]
    assert "--refresh answers" in project.cli("build", "demo.yaml").out

    refreshed = project.build("--refresh", "answers")
    answers = refreshed.column("expected_response")
    assert (answers[0].startswith("mine #"), answers[1]) == (True, "mine too")
    assert answers[2] != first["c2"]["expected_response"], "The cache must not answer a refresh."
    assert project.build("--frozen").version == refreshed.version


def test_a_refresh_that_fails_loses_nothing_and_is_finished_by_the_next_build(project, pipeline, server):
    first = project.build().rows
    server.script = lambda seen: refusal(401)
    assert project.build("--refresh", "titles", exit=3).rows == first
    server.script = write
    assert made(project.build())["titles"] == 3


def test_frozen_refuses_what_the_lock_file_lacks(project, pipeline, server):
    assert "generate.0: --frozen" in project.build("--frozen", exit=2).err
    assert (server.seen, (project.path / "demo.lock.jsonl").exists()) == ([], False)


def test_removing_a_step_removes_its_effects(project, pipeline, steps):
    project.build()
    steps(QUESTIONS, map=MAP)
    built = project.build()
    assert (built.column("expected_response"), "title" in built.rows["c0"]) == ([None] * 3, False)
    assert "titles" not in (project.path / "demo.lock.jsonl").read_text()


def test_check_counts_what_the_cache_will_answer(project, pipeline):
    project.cli("sample", "demo.yaml", "titles")
    estimate = project.cli("check", "demo.yaml", "--json").json["estimate"]
    assert [(step["calls"], step["cached"]) for step in estimate["steps"]] == [(3, 0), (3, 0), (0, 3), (3, 0)]


def test_after_kill_9_what_was_paid_for_is_not_asked_again(project, pipeline, steps, server):
    server.delay = 0.02
    pipeline.documents(*map(str, range(600)))
    steps(QUESTIONS, map=MAP)
    process = project.start("build", "demo.yaml")
    wait_for(lambda: len(server.seen) > 300)
    process.kill()
    assert all(project.build().column("query"))
    assert len(server.seen) <= 600 + 100 + 8
