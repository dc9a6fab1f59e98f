"""What a step did, as plain data."""

from pydantic import BaseModel, Field


class Failure(BaseModel):
    case_id: str
    reason: str


class StepReport(BaseModel):
    step: str
    tool: str
    draft: int | None = None
    usable: int = 0
    """The cells or rows that the step is to give."""
    unusable: int = 0
    """Cases passed over because a source is empty."""
    made: int = 0
    """By this command. The rest came from the lock file."""
    missing: int = 0
    stale: list[str] = Field(default_factory=list)
    """Edited cases whose generated cells stay, though what they were made from has changed."""
    failed: list[Failure] = Field(default_factory=list)
    rejected: dict[str, int] = Field(default_factory=dict)
    """New rows that were not taken, by reason."""
