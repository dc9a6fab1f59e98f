"""The deployed flow, given what its form would not let through: the API lets a caller switch that check off."""

import asyncio

import pytest
from repositories import config
from writer import write

from benchwright.environment import PAGES_URL


def run(file, **parameters):
    from benchwright.flows import deployed

    return asyncio.run(deployed.run(file, **parameters, return_state=True))


@pytest.fixture
def outside(project, tmp_path_factory):
    project.cases(2)
    project.config({"app": project.recorded("app", ["x", "y"])}, compare={})
    (file := tmp_path_factory.mktemp("outside") / "outside.yaml").write_text(config("outside"))
    return file


def test_parameters_name_only_files_inside_the_project(project, outside):
    (project.path / "link.yaml").symlink_to(outside)
    for name in (str(outside), f"../{outside.parent.name}/outside.yaml", "link.yaml", "~/x.yaml", "cases.csv"):
        state = run(name)
        assert (state.is_failed(), state.message) == (True, f'config: "{name}" is not a YAML file inside the project.')
    assert run("demo.yaml", baseline=f"{outside.parent}/").message.endswith("is outside the project.")
    assert not (project.workspace / "store").exists()


def test_a_variable_in_a_parameter_is_not_expanded(project, outside):
    project.setenv(WHICH="app", FILE="demo")
    assert "${WHICH}" in run("demo.yaml", target="${WHICH}").message
    assert '"${WHICH}" is no target, stored run, file or folder' in run("demo.yaml", baseline="${WHICH}").message
    assert "${FILE}.yaml" in run("${FILE}.yaml").message
    assert project.cli("runs", "--json").json["runs"] == []


def test_sample_only_tries_a_step_on_fifteen_rows_and_makes_no_run(project, server):
    server.script = write
    project.cases(40)
    step = {"name": "tidy", "tool": "modifier", "template": "proofreading", "target": "query", "model": "writer"}
    models = {"writer": {"model": "writer", "base_url": server.url}}
    project.config({"app": {"type": "model", "model": "writer"}}, models=models, generate=[step])
    assert "go alone" in run("demo.yaml", sample_only="tidy", limit=3).message
    assert (run("demo.yaml", sample_only="tidy").is_completed(), len(server.seen)) == (True, 15)
    assert project.cli("runs", "--json").json["runs"] == []


def test_links_lead_to_the_address_that_people_use(project, outside, prefect_api):
    project.setenv(**{PAGES_URL: "https://evals.example/"})
    ended = project.run(exit=4)
    assert f"https://evals.example/runs/{ended.run['id']}" in prefect_api.artifacts(ended.json["url"])["demo-pages"]
