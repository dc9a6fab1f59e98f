"""Deployments on a Prefect server that other projects use too."""

import asyncio
from contextlib import chdir

import pytest
from repositories import config

from benchwright.workspace import Workspace


@pytest.fixture
def deploy(prefect_server, tmp_path):
    """As a start of `serve` does. Returns the project's deployments with their pools, and its problems."""
    from benchwright.flows.deployments import Deployments
    from benchwright.service.catalogue import Catalogue

    async def catch_up(folder, pool):
        deployments = Deployments(Workspace(folder, folder / ".benchwright"), pool)
        await deployments.create_pool()
        await (catalogue := Catalogue(folder, deployments, print)).catch_up()
        return {one.name: one.work_pool_name for one in await deployments.existing()}, catalogue.problems

    def deploy(team, names, pool=None):
        (folder := tmp_path / team / "app").mkdir(parents=True, exist_ok=True)
        (folder / "pyproject.toml").touch()
        for file in folder.glob("*.yaml"):
            file.unlink()
        for name in names:
            (folder / f"{name}.yaml").write_text(config(name))
        with chdir(folder):
            return asyncio.run(catch_up(folder, pool))

    yield deploy
    for team in list(tmp_path.iterdir()):
        deploy(team.name, [])


def test_projects_in_folders_of_one_name_leave_each_others_deployments_alone(deploy):
    assert deploy("one", ["mine"]) == ({"mine": None}, {})
    deployed, problems = deploy("two", ["mine", "theirs"])
    assert (deployed, "from elsewhere" in problems["mine.yaml"]) == ({"theirs": None}, True)
    assert deploy("one", ["mine"]) == ({"mine": None}, {})


def test_a_deployment_moves_to_a_pool_and_back(deploy):
    for pool in (None, "spare", None):
        assert deploy("one", ["moving"], pool) == ({"moving": pool}, {})
