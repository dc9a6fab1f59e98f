"""The config as a whole."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from benchwright.config.endpoints import BudgetOptions, ModelOptions
from benchwright.config.expectations import Expectation
from benchwright.config.gates import Gates, Share
from benchwright.config.options import Duration, Name, Options, Texts
from benchwright.config.plugins import OneOf
from benchwright.config.schedule import Schedule
from benchwright.config.sources import KeyMap, Source
from benchwright.criteria.base import Criterion
from benchwright.criteria.pairwise import Pairwise
from benchwright.errors import OptionPath, UserError, suggest
from benchwright.targets.base import Target
from benchwright.tools.base import Step
from benchwright.tools.validator import Validator


class EvaluateOptions(Options):
    targets: Annotated[dict[Name, Annotated[Target, OneOf("benchwright.targets")]], Field(min_length=1)]
    """What is under test. Each gets a run of its own."""
    criteria: Annotated[dict[Name, Annotated[Criterion, OneOf("benchwright.criteria")]], Field(min_length=1)]
    """The ways in which each output is scored."""
    repetitions: Annotated[int, Field(ge=1, le=1000)] = 1
    """How often each case is asked."""
    max_errors: Share = 0.01
    """The share of results that may be errors. With more, the run is incomplete."""
    keep_rows: Duration | None = None
    """How long the rows that SQL returned are kept, such as 7d. The SQL, labels and scores stay."""


class CompareOptions(Options):
    baseline: Annotated[str, Field(min_length=1)] = "approved"
    """`approved`, `previous`, a target's name, a run id, a run file, or a folder of run files."""
    pairwise: Pairwise | None = None
    gates: Gates = Field(default_factory=Gates)


class ValidateOptions(Options):
    expectations: list[Expectation] = Field(default_factory=list)
    validators: list[Validator] = Field(default_factory=list)


class Config(Options):
    """One Benchwright pipeline. Its sections are the stages, in order."""

    name: Name
    """Runs and approved baselines are kept under this name."""
    models: dict[Name, ModelOptions] = Field(default_factory=dict)
    """The models that targets and judges refer to by name."""
    budget: BudgetOptions = Field(default_factory=BudgetOptions)
    ingest: list[Source]
    """The source files, appended in order."""
    map: KeyMap
    generate: list[Annotated[Step, OneOf("benchwright.tools", "tool")]] = Field(default_factory=list)
    """Steps that fill the benchmark, in order."""
    validation: ValidateOptions = Field(default_factory=ValidateOptions, alias="validate")
    evaluate: EvaluateOptions | None = None
    compare: CompareOptions | None = None
    """Without this section nothing is compared or gated."""
    schedule: Schedule | None = None
    """When `benchwright serve` runs it."""
    watch: Texts = Field(default_factory=list)
    """Files, folders or patterns whose change in a push runs it, besides those that it names and their imports."""
    shards: Annotated[int, Field(ge=1, le=256)] = 1
    """Into how many flow runs on its work pool a run is split."""

    @field_validator("models", "budget", "validation", "compare", mode="before")
    @classmethod
    def _bare_heading_means_defaults(cls, section: Any) -> Any:
        return {} if section is None else section

    @property
    def steps(self) -> list[tuple[OptionPath, Step]]:
        """Validators too, each with its place in the config."""
        generating: list[tuple[OptionPath, Step]] = [(("generate", at), step) for at, step in enumerate(self.generate)]
        return generating + [
            (("validate", "validators", at), step) for at, step in enumerate(self.validation.validators)
        ]

    def step(self, name: str) -> tuple[OptionPath, Step]:
        if found := [(option, step) for option, step in self.steps if step.name == name]:
            return found[0]
        raise UserError(f'no step is named "{name}". {suggest(name, [step.name for _, step in self.steps], "steps")}')
