import random
import signal

import pytest
from dying import run_until
from every_stage import CASES, TASKS, substance, write_project

RUN = ("run", "demo.yaml", "--json")
IN_FLIGHT = 4


@pytest.fixture
def clean(project, server, afresh):
    write_project(project, server, concurrency=IN_FLIGHT)
    ended = run_until(project, None, *RUN)
    ended.requests = len(server.seen)
    ended.found = afresh(ended)
    return ended


def go_on(project, moment):
    """As a user would, who does what the message says."""
    ended = run_until(project, moment, *RUN, "--resume")
    return run_until(project, moment, *RUN) if "Run it without --resume" in ended.err else ended


def test_kill_9_at_a_random_moment_of_every_stage_loses_nothing_and_counts_nothing_twice(project, server, clean):
    draw = random.Random(11)
    for task in TASKS:
        killed = go_on(project, (task, draw.randint(1, max(1, clean.calls[task] // 2))))
        assert killed.exit == -signal.SIGKILL, f"{task}: {killed.err}"
        assert project.cli("runs").exit == 0
    assert substance(project, go_on(project, None).out) == clean.found
    assert len(project.cli("runs", "--json").json["runs"]) == 2


def test_kill_9_between_the_runs_and_while_they_are_compared_repeats_no_call_of_a_target(project, server, clean):
    moments = [("Runner.begin", 2), ("like_for_like", 1), ("Pairwise.score", 20), ("Session.note_comparison", 1)]
    for moment in moments:
        killed = go_on(project, moment)
        assert killed.exit == -signal.SIGKILL, f"{moment}: {killed.err}"
    assert substance(project, go_on(project, None).out) == clean.found
    assert sum("response_format" not in seen.body for seen in server.seen) == 2 * CASES
