"""The ways in which work goes wrong, and the exit statuses."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import IntEnum

OptionPath = tuple[str | int, ...]


class Exit(IntEnum):
    DONE = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    AWAITS_PERSON = 4
    INTERRUPTED = 130


@dataclass(frozen=True)
class Problem:
    """One mistake. Whoever finds it names the option; the config loader adds the option's file and line."""

    message: str
    option: OptionPath = ()
    file: str | None = None
    line: int | None = None

    @property
    def option_name(self) -> str:
        return ".".join(map(str, self.option))

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return (f"{place}  " if place else "") + (f"{self.option_name}: " if self.option else "") + self.message


class UserError(Exception):
    """The config, a file or the call is wrong. It is shown without a traceback and never retried."""

    too_late = False
    """Whether it came to light only after something had been stored or spent."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = [Problem(problem) if isinstance(problem, str) else problem for problem in problems]
        super().__init__(*self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class CaseFailed(Exception):
    """A target or a criterion failed on one case. That is recorded as an error, and the run goes on."""


class Stopped(Exception):
    """Going on is useless or forbidden: a provider refuses, or the budget is used up. The run can be resumed."""


@contextmanager
def collecting(problems: list[Problem], *option: str | int) -> Iterator[None]:
    """Adds what the block raises to `problems`, as problems under `option`, so that all can be reported at once."""
    try:
        yield
    except UserError as error:
        problems.extend(replace(problem, option=(*option, *problem.option)) for problem in error.problems)


def nearest(wrong: str, ids: Sequence[str]) -> str:
    """As `suggest`, for case ids, which are too many to list."""
    near = suggest(wrong, ids[:2000], "ids")
    return near if len(ids) <= 3 or near.startswith("Did") else f"The ids are such as: {', '.join(ids[:3])}."


def suggest(wrong: str, choices: Iterable[str], plural: str = "choices") -> str:
    """The sentence that follows an unknown name: the nearest choice, or else all of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(wrong.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[near[0]]}"?'
    return f"The {plural} are: {', '.join(by_folded.values())}." if by_folded else f"There are no {plural}."
