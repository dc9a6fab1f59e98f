"""How a pool's workers come by the project, in Prefect's pull steps."""

from pathlib import Path
from typing import Any

from prefect.client.schemas.responses import DeploymentResponse

from benchwright.errors import UserError
from benchwright.pushes.git import ask_git, without_login

_CLONE = "prefect.deployments.steps.git_clone"
_ENTER = "prefect.deployments.steps.set_working_directory"


def pull_steps(project: Path, repository: str | None, branch: str | None) -> list[dict[str, Any]]:
    """Without a repository, workers find the project under the same path."""
    if repository is None:
        return [{_ENTER: {"directory": str(project)}}]
    if repository.startswith("http") and without_login(repository) != repository:
        advice = "Give the workers an SSH key or a git credential helper."
        raise UserError(f"--repository: its login would be stored on the Prefect server. {advice}")
    steps: list[dict[str, Any]] = [{_CLONE: {"id": "clone", "repository": repository, "branch": branch}}]
    if inner := ask_git(project, "rev-parse", "--show-prefix"):
        steps.append({_ENTER: {"directory": "{{ clone.directory }}/" + inner}})
    return steps


def clones(deployment: DeploymentResponse) -> bool:
    return any(name.endswith("git_clone") for step in deployment.pull_steps or [] for name in step)
