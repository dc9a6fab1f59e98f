"""`validate.expectations`."""

from typing import Any, Literal

from pydantic import ConfigDict

from benchwright.config.options import Options, typed
from benchwright.text import as_text, map_texts, nfc, texts_in

KEY_ARGUMENTS = ("column", "column_A", "column_B", "column_list")
_TEXT_ARGUMENTS = ("column_set", "value_set", "value_pairs_set", "regex", "like_pattern", "strftime_format")


class Expectation(Options):
    """A Great Expectations expectation. Its other options are that expectation's own arguments."""

    model_config = ConfigDict(extra="allow")

    type: str
    """Such as expect_column_values_to_not_be_null."""
    on_fail: Literal["stop", "drop", "warn"] = "stop"
    """End the build, leave the failing cases out, or only list them."""

    @property
    def arguments(self) -> dict[str, Any]:
        """Cells are text, so what is compared with them stays text as typed."""
        return {name: _argument(name, value) for name, value in (self.model_extra or {}).items()}

    @property
    def keys(self) -> list[str]:
        """Those that it reads. For an expectation about the table's columns, none: a missing one is its finding."""
        if self.type.startswith(("expect_table", "expect_column_to_exist")):
            return []
        return list(texts_in([self.arguments.get(name) for name in KEY_ARGUMENTS]))

    @property
    def label(self) -> str:
        return f"{self.type} ({', '.join(map(as_text, self.keys))})" if self.keys else self.type


def _argument(name: str, value: Any) -> Any:
    if name.removesuffix("_list") in _TEXT_ARGUMENTS or name in KEY_ARGUMENTS:
        return map_texts(value, lambda text: nfc(str(text)))
    if name == "partition_object" and isinstance(value, dict) and "values" in value:
        return typed(value) | {"values": _argument("value_set", value["values"])}
    return typed(value)
