"""A benchmark is built from files in git, and costs only what changed."""

import asyncio
import json
import shutil
import signal

import pytest
from project import wait_for
from scripted_server import refusal
from writer import asks_for, material, write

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


def test_in_an_edited_row_they_stay_even_if_their_source_is_emptied(project, pipeline):
    first = project.build().rows
    project.edit("--set", "c0", "expected_response", "mine")
    pipeline.documents("", "나", "다")
    built = project.build()
    assert (built.rows["c0"]["query"], built.steps["questions"]["stale"]) == (first["c0"]["query"], ["c0"])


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
    project.cli("sample", "demo.yaml", "fit")
    assert project.cli("check", "demo.yaml", "--json").json["estimate"]["calls"] == 0
    assert project.build().json["usage"]["calls"] == 0


def test_after_kill_9_what_was_paid_for_is_not_asked_again(project, pipeline, steps, server):
    server.delay = 0.02
    pipeline.documents(*map(str, range(600)))
    steps(QUESTIONS, map=MAP)
    process = project.start("build", "demo.yaml")
    wait_for(lambda: len(server.seen) > 300)
    process.kill()
    assert all(project.build().column("query"))
    assert len(server.seen) <= 600 + 100 + 8


def test_after_ctrl_c_the_augmenter_goes_on_with_the_replies_that_it_has(project, pipeline, steps, server):
    async def stalls_in_the_second_wave(seen):
        if asks_for(seen) != "rows":
            return write(seen)
        if sum(asks_for(one) == "rows" for one in server.seen) > 20 + 40 and not going_on:
            await asyncio.sleep(60)
        return {"rows": write(seen)["rows"][:1]}

    going_on, server.script = False, stalls_in_the_second_wave
    steps({"name": "more", "tool": "augmenter", "instruction": "Deposits.", "rows": 100}, map=MAP)
    process = project.start("build", "demo.yaml")
    wait_for(lambda: sum(asks_for(seen) == "rows" for seen in server.seen) == 20 + 40 + 8)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    going_on = True
    assert project.build().json["usage"]["calls"] == 100 - 20 - 40


def test_a_refresh_that_git_has_undone_is_not_repeated_from_the_cache(project, pipeline):
    project.build()
    committed = (lock := project.path / "demo.lock.jsonl").read_bytes()
    disliked = project.build("--refresh", "titles").column("title")
    lock.write_bytes(committed)
    assert set(project.build("--refresh", "titles").column("title")).isdisjoint(disliked)
    assert "one of the two" in project.build("--refresh", "titles", "--frozen", exit=2).err


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_that_keeps_both_sides_loses_neither(project, pipeline, server, order):
    project.build()
    base, sides, rows = (lock := project.path / "demo.lock.jsonl").read_bytes(), [], {}
    for case_id, documents in (("c0", ("라", "나", "다")), ("c1", ("가", "마", "다"))):
        lock.write_bytes(base)
        pipeline.documents(*documents)
        rows[case_id] = project.build().rows[case_id]
        sides.append(lock.read_bytes().replace(b"\n", b"\r\n"))
    pipeline.documents("라", "마", "다")
    shutil.rmtree(project.workspace)
    lock.write_bytes(b"".join(sides[::order]))
    assert project.build("--frozen").rows.items() >= rows.items()
    assert project.build().json["usage"]["calls"] == 0
    assert len(lock.read_bytes().splitlines()) == len(base.splitlines())


def test_lines_that_come_while_it_builds_are_kept(project, pipeline, server):
    pulled = '{"step":"newer","kind":"approval","fingerprint":"abc"}\n'

    def pulling(seen):
        if seen.number == 5:
            with (project.path / "demo.lock.jsonl").open("a") as lock:
                lock.write(pulled)
        return write(seen)

    server.script = pulling
    built = project.build()
    assert pulled in (project.path / "demo.lock.jsonl").read_text()
    assert project.build("--frozen").version == built.version


def test_two_builds_at_once_pay_once_and_give_one_version(project, pipeline, server):
    async def slow_until_both_run(seen):
        while len(server.seen) <= 3 and not any("Waiting" in log.read_text() for log in logs):
            await asyncio.sleep(0.05)
        return write(seen)

    server.script, logs = slow_until_both_run, [project.path / name for name in "ab"]
    with logs[0].open("w") as first, logs[1].open("w") as second:
        processes = [project.start("build", "demo.yaml", "--json", stderr=log) for log in (first, second)]
    versions = {json.loads(process.communicate(timeout=120)[0])["benchmark"]["version"] for process in processes}
    assert (versions, len(server.seen)) == ({project.build("--frozen").version}, 12)


def test_later_steps_wait_for_a_cell_that_failed(project, pipeline, steps, server):
    proofread = {"name": "proofread", "tool": "modifier", "template": "proofreading", "target": "document"}
    phrasings = {"name": "p", "tool": "augmenter", "template": "paraphrase", "per_case": 1}
    more = {"name": "more", "tool": "augmenter", "template": "similar_rows", "rows": 5}
    steps(proofread, QUESTIONS, phrasings, more, TITLES, map=MAP)
    server.script = lambda seen: refusal(400, "context length") if material(seen) == {"text": "나"} else write(seen)
    missing = {name: step["missing"] for name, step in project.build(exit=3).steps.items()}
    assert missing == {"proofread": 1, "questions": 1, "p": 1, "more": 5, "titles": 1}
    server.script = write
    project.build()
    assert len(server.seen) == 1 + 3 + 3 + 3 + 2 + 3


def test_raising_max_tokens_for_a_cell_that_was_cut_off_remakes_no_other(project, pipeline):
    project.build("--set", "models.writer.params.max_tokens=100")
    assert project.build("--set", "models.writer.params.max_tokens=900").json["usage"]["calls"] == 0
    assert project.build("--set", "models.writer.params.temperature=0").json["usage"]["calls"] == 12


def test_only_the_models_that_will_be_called_need_a_key(project, pipeline, server):
    project.build()
    judge = f"models.judge={{model: judge, base_url: '{server.url}'}}"
    changes = ("models.writer.api_key=${NOT_SET}", judge, "validate.validators.0.model=judge")
    assert project.build(*(part for change in changes for part in ("--set", change))).json["usage"]["calls"] == 3
