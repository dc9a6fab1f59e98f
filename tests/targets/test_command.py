import signal
import sys

import psutil
import pytest
from project import wait_for

from benchwright.errors import CaseFailed
from benchwright.targets.command_line import CommandLine, check_arguments

AWKWARD = "{{7*7}} $(touch made) `x` ; * ${HOME} 'a' \"b\" \\\n한글"
FAMILY = """
import os, pathlib, subprocess, time
query = json.load(sys.stdin)["query"]
if query == "question 1":
    os.setpgid(0, 0)
child = subprocess.Popen(["sleep", "600"])
pathlib.Path(query).write_text(f"{os.getpid()} {child.pid}")
os.rename(query, query + ".pids")
"""


@pytest.fixture
def program(project):
    def write(code, cases, *arguments, **options):
        project.write("agent.py", "import json, sys\n" + code)
        if not isinstance(cases, int):
            cases = [{"query": query, "expected_response": query} for query in cases]
        project.cases(cases)
        project.config({"app": {"type": "command", "command": [sys.executable, "agent.py", *arguments]} | options})

    return write


def family(project):
    return [int(pid) for file in project.path.glob("*.pids") for pid in file.read_text().split()]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_inputs_stay_text_and_it_runs_in_the_users_environment(project, program):
    code = """
import os
print("생각 중", file=sys.stderr)
seen = [json.load(sys.stdin), os.getenv("MINE"), os.getenv("PREFECT_API_AUTH_STRING"), os.environ["TRACEPARENT"]]
print(json.dumps({"answer": sys.argv[1], "seen": seen}))
"""
    project.setenv(MINE="yes")
    program(code, [AWKWARD, "--help"], "{{ query }}", outputs={"response": "answer", "seen": "seen"})
    assert project.run(exit=3).counts("exact") == (1, 0, 1, 0)
    case = project.case("c0")
    call = case["tree"]["children"][0]["children"][0]
    traceparent = f"00-{case['trace_id']}-{call['id']}-01"
    assert case["outputs"] == {"response": AWKWARD, "seen": [{"query": AWKWARD}, "yes", None, traceparent]}
    assert call["printed"] == "생각 중\n"
    assert "take it for an option" in project.case("c1")["results"]["exact"]["reason"]


def test_each_way_to_fail_costs_one_case(project, program):
    code = """
import os, time
query = sys.stdin.read()
if query == "exit": sys.exit("x" * 9000 + "\\nNo database.")
if query == "crash": os.kill(os.getpid(), 9)
if query == "hang": time.sleep(600)
if query == "bytes": sys.stdout.buffer.write(b"\\xff")
while query == "flood": print("x" * 10000)
print(query)
"""
    program(code, ["exit", "crash", "hang", "bytes", "flood", "-fine"], stdin="{{ query }}", timeout=3, max_output_mb=1)
    project.run(exit=3)
    *failures, fine = project.results()
    causes = ["exit status 1. No database.", "signal 9", "within 3 s", "not UTF-8", "more than 1 MB"]
    assert [cause in result["reason"] for cause, result in zip(causes, failures, strict=True)] == [True] * 5
    assert fine["score"] == 1


def test_children_end_with_the_program_and_on_its_timeout(project, program):
    program(FAMILY + 'print(query) if query == "question 0" else time.sleep(600)', 3, timeout=3)
    assert project.run(exit=3).counts("exact") == (1, 0, 2, 0)
    assert len(family(project)) == 6
    wait_for(lambda: all(map(is_gone, family(project))), 10)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_the_run_and_a_changed_script_is_not_resumed(project, program, how):
    program(FAMILY + "time.sleep(600)", 5, concurrency=2)
    process = project.start("run", "demo.yaml")
    wait_for(lambda: len(family(project)) == 4)
    process.send_signal(how)
    assert "Traceback" not in process.communicate(timeout=30)[1]
    wait_for(lambda: all(map(is_gone, family(project))), 10)
    assert len(family(project)) == 4
    project.write("agent.py" if how == signal.SIGINT else "imported.py", "print(1)")
    assert "its options or its code" in project.refused("run", "demo.yaml", "--resume")


def test_a_log_that_it_writes_does_not_keep_a_run_from_resuming_but_a_watched_file_does(project, program):
    code = "import os\nopen(sys.argv[1], 'a').write('x')\nsys.exit(not os.path.exists('mended'))"
    program(code, 1, "calls.log", watch="prompts")
    project.write("prompts/system.txt", "one")
    project.run(exit=3)
    project.write("prompts/system.txt", "two")
    assert "its options or its code" in project.refused("run", "demo.yaml", "--resume")
    project.write("prompts/system.txt", "one")
    project.write("mended", "")
    project.run("--resume")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["no-such-program"], 'no program "no-such-program" on the PATH'),
        (["./agent.py"], "is not executable"),
        ([sys.executable, "absent.py"], "there is no file"),
        ("python agent.py", "must be a list"),
        (["{{ query }}"], "cannot name the program"),
        (["echo", "{{ query"], "not a valid template"),
        (["echo", "{{ expected_response }}"], "is a reference key"),
    ],
)
def test_check_finds_a_command_that_cannot_work(project, program, command, cause):
    program("", 1, command=command)
    assert cause in project.refused("check", "demo.yaml")


def test_an_input_is_never_code():
    for before in (["sh", "-c"], ["env", "/bin/bash", "-o", "pipefail", "-lc"], ["python3", "-c"], ["node", "-e"]):
        with pytest.raises(ValueError, match="run as code"):
            check_arguments([*before, "{{ query }}"])
    for before in (["python", "agent.py", "-c"], ["sh", "-c", "echo ${#1}", "sh"], ["grep", "-e"]):
        check_arguments([*before, "{{ query }}"])


def test_a_dash_passes_where_it_cannot_be_an_option_and_nul_fails_the_case():
    assert CommandLine(["--q={{ query }}", "--", "{{ query }}"]).fill({"query": "-x"}) == ["--q=-x", "--", "-x"]
    with pytest.raises(CaseFailed, match="NUL"):
        CommandLine(["{{ query }}"]).fill({"query": "a\0b"})
