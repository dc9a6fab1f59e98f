"""The gates of the `compare` section."""

from typing import Annotated

from pydantic import Field

from benchwright.config.options import Options, declared_in

CriterionName = Annotated[str, declared_in("criteria", "criterion")]
Share = Annotated[float, Field(ge=0, le=1)]


class Gates(Options):
    regression: bool = True
    """Fail if any criterion is significantly worse than in the baseline."""
    min_score: dict[CriterionName, Share] = Field(default_factory=dict)
    """Fail if a criterion's mean is lower than this."""
    max_drop: dict[CriterionName, Share] = Field(default_factory=dict)
    """Fail if a criterion's mean fell by more than this, significantly or not."""
