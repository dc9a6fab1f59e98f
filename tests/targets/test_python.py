import subprocess
import sys

import psutil
import pytest
from project import wait_for


@pytest.fixture
def agent(project):
    def write(code, cases=3, **options):
        project.cases(cases)
        project.write("app/agent.py", code)
        project.config({"app": {"type": "python", "function": "app/agent.py:answer"} | options})

    return write


def test_it_gets_the_inputs_and_nothing_else_and_what_it_prints_goes_to_the_trace(project, agent):
    agent("def answer(inputs):\n    print('생각 중')\n    return {'response': inputs['query'], 'seen': list(inputs)}")
    assert project.run().run["criteria"]["exact"]["mean"] == 1
    case = project.case("c1")
    assert (case["outputs"]["seen"], case["trace"][0]["printed"]) == (["query"], "생각 중\n")


def test_an_async_function_in_a_package_with_relative_imports(project, agent):
    agent("import http.client\nfrom .words import same\n\nasync def answer(inputs):\n    return same(inputs['query'])")
    project.write("app/__init__.py", "")
    project.write("app/words.py", "same = str")
    assert project.run().run["criteria"]["exact"]["mean"] == 1


def test_a_crash_a_hang_or_an_exception_costs_one_case(project, agent):
    code = """
import os, re

def answer(inputs):
    number = int(inputs["query"].split()[1])
    if number == 0: os._exit(7)
    if number == 1: re.match("(a+)+$", "a" * 99 + "!")
    if number == 2: raise KeyError("missing")
    if number == 3: return None
    if number == 4: return object()
    return inputs["query"]
"""
    agent(code, 8, timeout=2, concurrency=2)
    assert project.run(exit=3).counts("exact") == (3, 0, 5, 0)
    causes = ["exit status 7", "within 2 s", "KeyError: 'missing' (agent.py, line 8)", "returned None", "not text"]
    for row, cause in zip(project.results(), causes, strict=False):
        assert cause in row["reason"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def other(): pass", "no attribute 'answer'"),
        ("import absent", "No module named 'absent'"),
        ("def (", "Syntax"),
    ],
)
def test_a_function_that_cannot_be_loaded_is_a_config_error(project, agent, code, cause):
    agent(code)
    assert cause in project.refused()
    assert not project.workspace.exists()


def test_it_runs_under_its_own_interpreter_without_our_settings(project, agent):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "own"], check=True)
    code = "import os, sys\ndef answer(inputs):\n    return f\"{sys.prefix} {os.getenv('PREFECT_API_AUTH_STRING')}\""
    agent(code, python="own/bin/python")
    project.run()
    assert project.case("c0")["outputs"]["response"] == f"{project.path / 'own'} None"


def test_no_worker_outlives_kill_9_even_if_it_hangs_or_has_children(project, agent):
    code = """
import pathlib, re, subprocess

def answer(inputs):
    subprocess.Popen(["sleep", "600"])
    pathlib.Path(inputs["query"] + ".began").touch()
    re.match("(a+)+$", "a" * 99 + "!")
"""
    agent(code, concurrency=2)
    process = project.start("run", "demo.yaml")
    wait_for(lambda: len(list(project.path.glob("*.began"))) == 2)
    family = psutil.Process(process.pid).children(recursive=True)
    assert len(family) >= 4
    process.kill()
    wait_for(lambda: not [one for one in family if _is_alive(one)], 10)


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
