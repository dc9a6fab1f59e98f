"""The workspace's own Prefect server, from the first run on."""

import re
import shutil
import socket

import httpx
import psutil
import pytest
from prefect_api import PrefectApi
from project import wait_for

from benchwright.locks import is_locked
from benchwright.server.home import Home

QUICKSTART = ("run", "configs/quickstart.yaml")


@pytest.fixture
def home(project):
    project.cli("init")
    return Home(project.workspace / "server")


@pytest.mark.usefixtures("own_server")
def test_two_first_runs_share_one_server_whose_history_survives_stop(project, home):
    both = [project.start(*QUICKSTART) for _ in range(2)]
    said = [process.communicate(timeout=180)[1] for process in both]
    assert [process.returncode for process in both] == [0, 0]
    pid, port = home.read_address()
    lines = "".join(said).splitlines()
    assert sorted(line.split()[0] for line in lines) == ["Prefect", "Prefect", "Starting"], "Nothing else is said."
    listening = {link.laddr for link in psutil.Process(pid).net_connections() if link.status == "LISTEN"}
    assert listening == {("127.0.0.1", port)}
    assert project.process("stop", "--json").json == {"stopped": True}
    assert project.process("stop", "--json").json == {"stopped": False}
    assert (project.process("runs").exit, is_locked(home.alive)) == (0, False)

    project.process("build", "configs/quickstart.yaml")
    with httpx.Client(trust_env=False) as client:
        api = PrefectApi(client, f"http://127.0.0.1:{port}", home.read_password())
        for link in re.findall(r"http://\S+", "".join(said)):
            assert [task["state_type"] for task in api.of_flow_run("task_runs", link)] == ["COMPLETED"] * 9

    last = psutil.Process(home.read_address()[0])
    shutil.rmtree(project.workspace)
    wait_for(lambda: not psutil.pid_exists(last.pid) or last.status() == psutil.STATUS_ZOMBIE, 20)


@pytest.mark.usefixtures("own_server")
def test_it_retires_when_idle_but_not_under_a_run(project, server, judged):
    project.setenv(BENCHWRIGHT_SERVER_IDLE_SECONDS="0.1")
    server.delay = 1.5
    judged(1)
    ended = project.process("run", "demo.yaml", "--json")
    assert (ended.exit, ended.json["warnings"]) == (0, [])
    wait_for(lambda: not is_locked(Home(project.workspace / "server").alive), 30)


@pytest.mark.usefixtures("own_server")
def test_a_run_keeps_its_results_when_the_server_goes_away(project, server, judged):
    server.delay = 0.2
    judged(100)
    process = project.start("run", "demo.yaml")
    wait_for(lambda: server.judged)
    psutil.Process(Home(project.workspace / "server").read_address()[0]).kill()
    out, err = process.communicate(timeout=180)
    assert (process.returncode, "stored all the same" in out, len(err.splitlines())) == (0, True, 2), out + err
    assert len(project.results()) == 100


def test_it_wants_its_password_and_refuses_other_origins(prefect_server):
    def status(path, **headers):
        return httpx.get(prefect_server.url + path, headers=headers, trust_env=False).status_code

    assert status("/api/admin/version") == 401
    assert status("/api/health", Origin=prefect_server.url) == 200
    assert status("/api/health", Origin="http://127.0.0.1:1") == 403
    assert status("/api/health", Host="other.invalid") == 403
    assert prefect_server.home.password.stat().st_mode & 0o077 == 0


def test_a_prefect_api_url_that_does_not_answer_is_named(project, home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        project.setenv(PREFECT_API_URL=f"http://127.0.0.1:{closed.getsockname()[1]}/api")
        ended = project.process(*QUICKSTART)
    assert (ended.exit, "PREFECT_API_URL" in ended.err, "Traceback" in ended.err) == (2, True, False)
    assert not project.workspace.exists()
