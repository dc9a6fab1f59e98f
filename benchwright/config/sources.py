"""The `ingest` and `map` sections."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from benchwright.benchmark.case import CASE_ID, Role
from benchwright.config.options import ConfigPath, Json, Options, Texts
from benchwright.tables.cells import fold
from benchwright.text import as_text, nfc

Unmapped = Literal["metadata", "drop"]


class Constant(Options):
    value: Json
    """What every case holds: a text, or a list for a list-valued key."""

    @field_validator("value", mode="before")
    @classmethod
    def _scalar_as_typed(cls, value: Any) -> Any:
        return value if value is None or isinstance(value, list | dict) else str(as_text(value))


def _binding(value: Any) -> str | Constant | None:
    if value is None or isinstance(value, Constant):
        return value
    if isinstance(value, str) and value.strip():
        return str(value)
    if isinstance(value, dict) and list(value) == ["value"]:
        return Constant(value=value["value"])
    raise ValueError("write a column's name, {value: ...} for a constant, or null for a key that starts empty.")


def _same_names(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list):
        return {} if value is None else value
    if not all(isinstance(name, str) for name in names):
        raise ValueError("write a list of column names, or key: column pairs without the dashes.")
    return {name: name for name in names}


def _key(name: str) -> str:
    if not name.strip():
        raise ValueError("a key needs a name.")
    return nfc(name.strip())


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Key = Annotated[str, AfterValidator(_key)]
Binding = Annotated[str | Constant | None, BeforeValidator(_binding)]
"""Where a key's values come from: a column, a constant, or nowhere yet."""
Bindings = Annotated[
    dict[Key, Binding], BeforeValidator(_same_names, json_schema_input_type=dict[str, Binding] | list[str] | str)
]
Allowed = Annotated[list[str | None], BeforeValidator(_as_list, json_schema_input_type=str | list[str | None] | None)]


class Source(Options):
    """A file of cases. A bare path is shorthand."""

    path: ConfigPath
    """A csv, tsv, xlsx, jsonl or parquet file."""
    sheet: str | None = None
    """The sheet of a workbook. By default, the one visible sheet that has the mapped columns."""
    header_row: int | None = Field(default=None, ge=1)
    """The row of column names, counted from 1. By default, the row that has the mapped columns."""
    last_row: int | None = Field(default=None, ge=1)
    """The last row to read, where totals or notes follow the table."""
    encoding: str | None = None
    """The encoding of a text file, such as cp949. By default it is detected."""
    columns: dict[Key, Binding] = Field(default_factory=dict)
    """Where this file differs from `map`: key: column, {value: ...} or null. `id` names its column of case ids."""
    where: dict[str, Allowed] = Field(default_factory=dict)
    """Read only the rows whose columns (or mapped keys) hold one of these values. null stands for a blank cell."""
    unmapped: Unmapped | None = None
    """Overrides `map.unmapped` for this file."""

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, data: Any) -> Any:
        return {"path": data} if isinstance(data, str | Path) else data

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        # A model validator cannot declare `json_schema_input_type`.
        return {"anyOf": [{"type": "string"}, handler(schema)]}


class KeyMap(Options):
    """Which column fills each key, and the key's role."""

    input: Bindings
    """What the target is sent. key: column, or a list where the names are the same."""
    reference: Bindings = Field(default_factory=dict)
    """What only criteria see, such as expected_response. null starts a key empty, for a generator to fill."""
    metadata: Bindings = Field(default_factory=dict)
    """Bookkeeping, and slices in reports. {value: ...} gives every case a constant."""
    unmapped: Unmapped = "metadata"
    """What becomes of the other columns. As metadata, they are named by their header in lower case."""
    id: str | None = None
    """The column that names each case. By default a `case_id` column, or else a hash of the case's inputs."""
    group: Texts | None = None
    """Keys whose equal values form a group. By default, the same expected_sql on the same database."""

    @field_validator("input", "reference", "metadata")
    @classmethod
    def _keys_are_usable(cls, keys: dict[str, Binding], info: ValidationInfo) -> dict[str, Binding]:
        if info.field_name == "input" and not keys:
            raise ValueError("name at least one input, such as {query: Question}.")
        if any(fold(key) == CASE_ID for key in keys):
            raise ValueError(f'"{CASE_ID}" cannot be a key. To name cases by that column, write id: {CASE_ID}.')
        return keys

    @model_validator(mode="after")
    def _each_key_has_one_role(self) -> Self:
        seen: dict[str, Role] = {}
        for role, keys in self._sections.items():
            for key in keys:
                if fold(key) in seen:
                    raise ValueError(f'the key "{key}" is under {seen[fold(key)]} and again under {role}. Keep one.')
                seen[fold(key)] = role
        return self

    @property
    def _sections(self) -> dict[Role, dict[str, Binding]]:
        return {"input": self.input, "reference": self.reference, "metadata": self.metadata}

    @property
    def roles(self) -> dict[str, Role]:
        return {key: role for role, keys in self._sections.items() for key in keys}

    @property
    def bindings(self) -> dict[str, Binding]:
        return self.input | self.reference | self.metadata
