"""What every section of the config is made of."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from benchwright.errors import suggest


class Unquoted(str):
    """A YAML scalar written without quotes.

    Scalars reach the models as text and each option decides its type, so that `00123`, `3.10` and `no` stay as typed
    where text is wanted.
    """


@dataclass
class Reading:
    """What validators know about the document around them. It is pydantic's validation context."""

    folder: Path
    names: dict[str, list[str]] = field(default_factory=dict)
    """The names declared in each section, such as `models`, whether or not their own options are valid."""
    accepted: dict[int, list[str]] = field(default_factory=dict)
    """The options that each mapping accepts, by the mapping's `id`, for suggestions."""


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _note_accepted_options(cls, data: Any, info: ValidationInfo) -> Any:
        if isinstance(info.context, Reading):
            info.context.accepted[id(data)] = [spec.alias or name for name, spec in cls.model_fields.items()]
        return data


def _beside_config(path: Path, info: ValidationInfo) -> Path:
    with suppress(RuntimeError):  # ~name, where there is no such user, is a file's name.
        path = path.expanduser()
    return info.context.folder / path if isinstance(info.context, Reading) else path


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .-]{0,63}", name):
        raise ValueError(f'"{name}" cannot be a name. Use up to 64 letters, digits, spaces, ".", "-" and "_".')
    return name


def typed(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [typed(item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if re.fullmatch(r"-?(0|[1-9][0-9]*)", value):
        return int(value)
    if re.fullmatch(r"-?(0|[1-9][0-9]*|(?=\.))(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?", value) and re.search("[0-9]", value):
        return float(value)
    return str(value)


def declared_in(section: str, noun: str) -> AfterValidator:
    """Marks an option that names an entry of another section."""

    def check(name: str, info: ValidationInfo) -> str:
        if isinstance(info.context, Reading) and name not in (names := info.context.names.get(section, [])):
            raise ValueError(f'no {noun} is named "{name}". {suggest(name, names, section)}')
        return name

    return AfterValidator(check)


def _seconds(duration: Any) -> float:
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", str(duration).strip())):
        raise ValueError("must be a number with s, m, h, d or w, as in 7d.")
    return float(found[1]) * {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}[found[2]]


Duration = Annotated[float, BeforeValidator(_seconds, json_schema_input_type=str)]
ConfigPath = Annotated[Path, AfterValidator(_beside_config)]
Name = Annotated[str, AfterValidator(_plain_name)]
ModelName = Annotated[str, declared_in("models", "model")]
Json = Annotated[Any, AfterValidator(typed)]
"""Data that is passed on as it is. Here an unquoted number or boolean is one."""
Texts = Annotated[
    list[str],
    BeforeValidator(
        lambda value: value if isinstance(value, list) else [value], json_schema_input_type=str | list[str]
    ),
]
"""One text or a list of them."""
