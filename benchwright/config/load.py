"""From a YAML file and `--set` options to a config."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchwright.config import overrides
from benchwright.config.document import Document, parse
from benchwright.config.pipeline import Config
from benchwright.config.validation import validate
from benchwright.config.variables import Expansion
from benchwright.environment import USER_ENVIRONMENT
from benchwright.errors import OptionPath, Problem, UserError, collecting
from benchwright.redaction import Secrets, without_secrets
from benchwright.tables.encoding import decode

MAX_BYTES = 1_000_000


@dataclass
class Locator:
    document: Document
    overridden: list[OptionPath]
    secrets: Secrets

    def error(self, problems: Sequence[Problem]) -> UserError:
        """The problems with their file and line, in the file's order."""
        located = dict.fromkeys(map(self._locate, problems))
        return UserError(*sorted(located, key=lambda problem: problem.line or 0))

    def _locate(self, problem: Problem) -> Problem:
        problem = replace(problem, message=self.secrets.in_messages(problem.message))
        if problem.file or not problem.option:
            return problem
        if any(problem.option[: len(option)] == option for option in self.overridden):
            return replace(problem, file=overrides.ORIGIN)
        return replace(problem, file=self.document.file, line=self.document.line_of(problem.option))


@dataclass
class LoadedConfig:
    path: Path
    config: Config
    problems: list[Problem]
    """If there are any, `config` is only the valid part: good for finding more problems, not for running."""
    unset: list[Problem]
    """Keys and addresses whose variables are not set. They count only for the models and targets that are called."""
    written: dict[str, Any]
    """The config as a run records it: variables unexpanded, and no secret."""
    secrets: Secrets
    locator: Locator
    lacking: list[Problem]
    """Those of `problems` that are only about a variable which is not set."""


def load_config(path: Path, assignments: Sequence[str] = (), text: str | None = None) -> LoadedConfig:
    """`text` stands in for the file's own, to try a change before it is written."""
    document = read_document(path) if text is None else parse(text, str(path))
    if not isinstance(document.data, dict):
        raise UserError(Problem("not a config, which has at least name, ingest and map.", file=str(path)))
    problems = document.problems
    overridden = []
    for assignment in assignments:
        with collecting(problems):
            overridden.append(overrides.override(document.data, assignment))

    expansion = Expansion(USER_ENVIRONMENT)
    data = expansion.expand(document.data)
    secrets = Secrets(data, expansion.used, USER_ENVIRONMENT)
    locator = Locator(document, overridden, secrets)
    config, invalid = validate(data, path.parent, [problem.option for problem in expansion.problems])
    unset = [problem for problem in expansion.problems if _only_for_calling(problem.option)]
    problems += [problem for problem in expansion.problems if problem not in unset] + invalid
    if config is None:
        raise locator.error(problems + unset)
    written = without_secrets(document.data)
    return LoadedConfig(path, config, problems, unset, written, secrets, locator, expansion.problems)


def read_document(path: Path) -> Document:
    return parse(read_config(path), str(path))


def _only_for_calling(option: OptionPath) -> bool:
    match option:
        case ("models", _, "api_key" | "base_url" | "headers", *_) | ("evaluate", "targets", _, "headers", *_):
            return True
    return False


def read_config(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"larger than {MAX_BYTES:,} bytes, so not a config.")
        return decode(path.read_bytes())
    except OSError as error:
        raise UserError(Problem(f"cannot read the config: {error.strerror}.", file=str(path))) from None
    except UserError as error:
        raise UserError(Problem(str(error), file=str(path))) from None
