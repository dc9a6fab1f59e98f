import asyncio
import signal
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from project import wait_for
from scripted_server import refusal

from benchwright.store.journal import Journal


def test_after_kill_9_every_case_has_one_result_and_few_calls_are_repeated(project, server, judged, prefect_api):
    server.delay = 0.02
    judged(2000, app={"concurrency": 32}, judge={"concurrency": 32})
    process = project.start("run", "demo.yaml")
    wait_for(lambda: len(server.judged) >= 1000)
    process.kill()
    link = process.communicate()[1].split()[2]

    killed = project.cli("show", "latest", "--json").json
    assert killed["status"] == "incomplete"
    assert killed["criteria"]["correct"]["scored"] + killed["criteria"]["correct"]["errors"] == 2000

    resumed = project.run("--resume")
    assert (resumed.run["id"], resumed.counts("correct")) == (killed["id"], (2000, 0, 0, 0))
    assert Counter(row["case_id"] for row in project.results()) == {f"c{n}": 1 for n in range(2000)}
    assert len(server.seen) <= 4000 + 200
    assert prefect_api.flow_run(link)["state_type"] == "CRASHED"
    assert prefect_api.settled_task_runs(link, 3)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_living_run_is_not_resumed_and_an_interrupted_one_is(project, server, judged, how):
    server.script = lambda seen: asyncio.sleep(600) if seen.prompt == "question 9" and seen.tries == 1 else None
    judged(10)
    process = project.start("run", "demo.yaml")
    wait_for(lambda: len(server.judged) == 9)
    assert "still going" in project.refused("run", "demo.yaml", "--resume")
    wait_for(lambda: project.cli("show", "latest", "--json").json["criteria"]["correct"]["scored"] == 9)
    process.send_signal(how)
    _, said = process.communicate(timeout=60)
    assert (process.returncode, "--resume" in said, "Traceback" in said) == (130, True, False)
    assert project.run("--resume").counts("correct") == (10, 0, 0, 0)
    assert len(server.seen) == 21


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda project: project.write("words.py", "FAIL = ''"), "the target app"),
        (lambda project: project.cases(4), "the benchmark"),
        (lambda project: project.write("demo.yaml", _config(project).replace("exact_match", "contains")), "exact"),
    ],
)
def test_it_refuses_to_mix_results_of_two_kinds(project, change, named):
    project.cases(3)
    project.write("words.py", "FAIL = 'question 1'")
    project.write(
        "agent.py", "def answer(i):\n    from words import FAIL\n    assert i['query'] != FAIL\n    return 'x'"
    )
    project.config({"app": {"type": "python", "function": "agent.py:answer"}})
    project.run(exit=3)
    change(project)
    assert named in project.refused("run", "demo.yaml", "--resume")


def _config(project):
    return (project.path / "demo.yaml").read_text()


def test_a_new_key_and_other_limits_do_not_stand_in_the_way(project, server, judged):
    server.script = lambda seen: refusal(401) if seen.is_judge and "Bearer new" not in seen.headers.values() else None
    judged(20, judge={"api_key": "old"})
    project.run("--limit", "10", exit=3)
    judged(20, judge={"api_key": "new", "concurrency": 2})
    assert project.run("--resume").counts("correct") == (10, 0, 0, 0)
    assert len(server.asked) == 10


def test_cases_that_always_fail_cannot_stop_a_run_for_ever(project, server, judged):
    server.script = lambda seen: refusal(400) if not seen.is_judge and int(seen.prompt[9:]) < 8 else None
    judged(20, app={"concurrency": 1}, evaluate={"max_errors": 0.5})
    assert project.run(exit=3).run["stopped"]
    assert project.run("--resume").counts("correct") == (12, 0, 8, 0)


def test_a_task_that_dies_is_retried_and_redoes_only_unfinished_rows(project, server, judged, monkeypatch, prefect_api):
    record, faults = Journal.record, [OSError("Once.")]

    def failing_once(self, run_id, position, attempt):
        record(self, run_id, position, attempt)
        if position == 150 and faults:
            raise faults.pop()

    monkeypatch.setattr(Journal, "record", failing_once)
    judged(200)
    ended = project.run()
    assert ended.counts("correct") == (200, 0, 0, 0)
    assert len(server.seen) <= 400 + 16
    assert max(task["run_count"] for task in prefect_api.settled_task_runs(ended.json["url"], 4)) == 2


def test_a_slow_reply_holds_up_no_later_batch(project, server, judged):
    async def until_the_last_case():
        while len(server.asked) < 600:
            await asyncio.sleep(0.05)

    server.script = lambda seen: until_the_last_case() if seen.prompt == "question 0" else None
    judged(600, app={"timeout": 30, "retries": 0}, evaluate={"max_errors": 0})
    assert project.run().counts("correct") == (600, 0, 0, 0)


def test_a_finished_run_leaves_the_journal_empty(project, judged):
    judged(3)
    project.run()
    with closing(sqlite3.connect(project.workspace / "store" / "store.sqlite")) as store:
        assert store.execute("SELECT count(*) FROM journal").fetchone() == (0,)


def test_a_run_that_was_done_anew_is_not_revived(project, judged):
    judged(5)
    project.run("--set", "budget.calls=2", exit=3)
    project.run()
    assert "no unfinished run" in project.refused("run", "demo.yaml", "--resume")
