"""How one command asks for a pipeline to be run."""

from pydantic import Field, PositiveInt

from benchwright.building.request import BuildRequest


class RunRequest(BuildRequest):
    targets: list[str] = Field(default_factory=list, description="Run only these targets.")
    limit: PositiveInt | None = Field(default=None, description="Run only the first cases.")
    baseline: str | None = Field(default=None, description="Compare with this instead of compare.baseline.")
    resume: bool = Field(default=False, description="Continue the config's last unfinished run.")
    outputs_from: str | None = Field(default=None, description="Score this run's outputs again, and call no target.")
