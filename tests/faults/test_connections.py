from pathlib import Path
from urllib.parse import urlsplit

import pytest
from every_stage import write_project

from benchwright.environment import OFFLINE
from benchwright.server.control import stop_server
from benchwright.workspace import Workspace


@pytest.mark.parametrize("model", ["litellm"], indirect=True)
def test_a_run_and_its_server_connect_to_nothing_but_what_the_config_names(
    project, server, model, own_server, monkeypatch
):
    for name in OFFLINE:
        monkeypatch.delenv(name, raising=False)
    write_project(project, server, model)
    project.setenv(PYTHONPATH=str(Path(__file__).parent / "watching"), CONNECTIONS=str(project.path / "connections"))
    ended = project.process("run", "demo.yaml", "--json")
    assert ended.exit == 0, ended.err
    stop_server(Workspace(project.path, project.workspace))
    reached = set((project.path / "connections").read_text().split())
    assert reached == {urlsplit(server.url).netloc, urlsplit(ended.json["url"]).netloc}
