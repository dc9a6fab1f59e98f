"""Choosing a class by its `type`, among those that installed packages register."""

import inspect
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ClassVar

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, TypeAdapter, ValidationInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from benchwright.config.options import Options
from benchwright.errors import suggest
from benchwright.text import digest


class Plugin(Options):
    """A tool, a target or a criterion. Its fields are its options in YAML."""

    revision: ClassVar[int | None] = None
    """Raise it when the same options start to give other results. Left at None, any edit of the file counts."""

    def models(self) -> list[str]:
        """The names of the config's models that it calls."""
        return []

    @classmethod
    def code_fingerprint(cls) -> int | str:
        if (revision := vars(cls).get("revision")) is not None:
            return int(revision)
        return digest(inspect.getsource(inspect.getmodule(cls) or cls))


_entry_points = cache(entry_points)


def registered(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(_entry_points().select(group=group), key=lambda entry: entry.name)}


class OneOf:
    """An annotation that validates a mapping as the class which one of its fields names in an entry point group."""

    def __init__(self, group: str, field: str = "type") -> None:
        self.group, self.field = group, field

    def _validate(self, data: Any, info: ValidationInfo) -> Any:
        types = registered(self.group)
        if not isinstance(data, dict) or not isinstance(name := data.get(self.field), str):
            raise ValueError(
                f"needs a {self.field}, as in {{{self.field}: {next(iter(types))}}}. There are: {', '.join(types)}."
            )
        if name not in types:
            raise ValueError(f'unknown {self.field} "{name}". {suggest(name, types)}')
        return types[name].load().model_validate(data, context=info.context)

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(self._validate)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        types = registered(self.group)
        return {
            "type": "object",
            "required": [self.field],
            "properties": {self.field: {"enum": list(types)}},
            "allOf": [
                {
                    "if": {"properties": {self.field: {"const": name}}},
                    "then": handler(TypeAdapter(entry.load()).core_schema),
                }
                for name, entry in types.items()
            ],
        }
