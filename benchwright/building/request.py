"""How one command asks for a benchmark to be built."""

from pydantic import BaseModel, Field


class BuildRequest(BaseModel):
    """Prefect stores flow parameters on its server, so nothing here may be a secret."""

    frozen: bool = Field(default=False, description="Refuse to generate what the lock file lacks.")
    refresh: list[str] = Field(default_factory=list, description="Make these steps' cells anew.")
