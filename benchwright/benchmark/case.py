"""One row of a benchmark."""

from dataclasses import dataclass
from typing import Any, Literal

from benchwright.text import digest

Role = Literal["input", "reference", "metadata"]

CASE_ID = "case_id"
"""The column that holds the ids in an exported file."""


@dataclass(slots=True)
class Case:
    """A value is text, a list or mapping read from JSON, or None for a blank cell."""

    id: str
    group: str
    """Equal for cases that ask the same thing in other words."""
    inputs: dict[str, Any]
    references: dict[str, Any]
    metadata: dict[str, Any]

    @property
    def values(self) -> dict[str, Any]:
        return self.inputs | self.references | self.metadata

    @property
    def fingerprint(self) -> str:
        """Two runs saw the same case only if this is equal."""
        return digest([self.inputs, self.references])
