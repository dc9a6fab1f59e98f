"""`${VAR}` in a config."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from benchwright.errors import OptionPath, Problem

_VARIABLE = re.compile(r"\$(?P<escaped>\$)?\{(?P<name>[A-Za-z_][A-Za-z0-9_]*)(?::-(?P<default>[^}]*))?\}")


def literal(text: str) -> str:
    """What to write in a config so that it reads as this very text."""
    return _VARIABLE.sub(lambda found: "$" + found[0], text)


@dataclass
class Expansion:
    environment: Mapping[str, str]
    used: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def expand(self, value: Any, path: OptionPath = ()) -> Any:
        """Works on parsed values, so that a variable can never add YAML of its own."""
        if isinstance(value, dict):
            return {key: self.expand(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.expand(item, (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, str):
            return type(value)(_VARIABLE.sub(lambda found: self._value(found, path), value))
        return value

    def _value(self, found: re.Match[str], path: OptionPath) -> str:
        name = found["name"]
        if found["escaped"]:
            return found[0][1:]
        # CI systems pass a secret that is not defined as an empty variable.
        if value := self.environment.get(name):
            self.used[name] = value
            return value
        if found["default"] is not None:
            return found["default"]
        state = "empty" if name in self.environment else "not set"
        self.problems.append(Problem(f"the environment variable {name} is {state}.", path))
        return found[0]
