import shutil

import pytest
from every_stage import substance


@pytest.fixture
def afresh(project, server):
    """Returns what a finished run found, and leaves the project as it was before any."""

    def afresh(ended):
        assert ended.exit == 0, ended.err + ended.out
        found = substance(project, ended.out)
        shutil.rmtree(project.workspace)
        (project.path / "demo.lock.jsonl").unlink()
        server.forget()
        return found

    return afresh
