import os

import httpx
import pytest
from chromium import WINDOW, chromium
from project import Project
from scripted_server import ScriptedServer
from serving import serve  # noqa: F401 (A fixture.)

from benchwright.flows.connection import reporting_to_prefect
from benchwright.server.control import stop_server
from benchwright.workspace import Workspace


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("BENCHWRIGHT_TESTS_MAY_SKIP") == "no":
        report.outcome, report.longrepr = "failed", f"No test may skip here: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """A real server for each test process. Commands find it through PREFECT_API_URL."""
    for name in [name for name in os.environ if name.startswith(("PREFECT_API", "BENCHWRIGHT_WORKSPACE"))]:
        del os.environ[name]
    folder = tmp_path_factory.mktemp("prefect")
    workspace = Workspace(folder, folder / ".benchwright")
    try:
        with reporting_to_prefect(workspace) as server:
            server.wait_until_ready()
            yield server
            from prefect.logging.handlers import APILogHandler

            APILogHandler().flush()
    finally:
        stop_server(workspace)


@pytest.fixture
def prefect_api(prefect_server):
    from prefect_api import PrefectApi

    with httpx.Client(trust_env=False) as client:
        yield PrefectApi(client, prefect_server.url, prefect_server.password)


@pytest.fixture
def project(prefect_server, tmp_path, capfd, monkeypatch):
    (tmp_path / "pyproject.toml").touch()
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, capfd, monkeypatch)
    yield project
    for process in project.started:
        process.kill()
        process.communicate()
    stop_server(Workspace(tmp_path, project.workspace))


@pytest.fixture
def own_server(project, monkeypatch):
    """The project's processes then start their workspace's own server."""
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("benchwright.models.gateway._backoff", lambda earlier: 0.01)


@pytest.fixture(params=["base_url", "litellm"])
def model(request, server, project):
    """Makes a `models` entry for the scripted server, through each transport in turn."""
    if request.param == "base_url":
        return lambda name, **options: {"model": name, "base_url": f"{server.url}/v1"} | options
    project.setenv(OPENAI_BASE_URL=f"{server.url}/v1", OPENAI_API_KEY="sk-made-up-for-tests")
    return lambda name, **options: {"model": f"openai/{name}"} | options


@pytest.fixture
def judged(project, server):
    """Writes a config in which a model repeats each question and a judge grades that."""

    def write(cases, *, app=None, judge=None, **sections):
        project.cases(cases)
        plain = {"base_url": f"{server.url}/v1"}
        models = {"app": plain | {"model": "app"} | (app or {}), "judge": plain | {"model": "judge"} | (judge or {})}
        criteria = {"correct": {"type": "golden_answer", "model": "judge"}}
        project.config({"app": {"type": "model", "model": "app"}}, criteria, models=models, **sections)

    return write


@pytest.fixture
def page():
    with chromium() as browser:
        yield browser.new_page(viewport=WINDOW)
