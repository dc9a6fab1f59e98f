import shutil
from pathlib import Path

import pytest
from writer import write


@pytest.mark.parametrize(("name", "cases"), [("from-documents", 16), ("korean-faq", 32)])
def test_each_example_builds_as_it_is(project, server, name, cases):
    server.script = write
    shutil.copytree(Path(__file__).parents[2] / "configs", "configs", ignore=shutil.ignore_patterns("*.lock.jsonl"))
    project.setenv(WRITER_URL=server.url)
    ended = project.cli("build", f"configs/{name}.yaml", "--json")
    assert (ended.exit, ended.json["benchmark"]["cases"]) == (0, cases)
