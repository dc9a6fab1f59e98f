"""The JSON Schema that editors use to complete and check a config."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from benchwright.config.pipeline import Config

_VARIABLE = {"type": "string", "pattern": r"\$\{"}


class _AsWritten(GenerateJsonSchema):
    """An editor sees the file before variables are expanded, and takes `value: 2024` for a number."""

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().int_schema(schema), _VARIABLE]}

    def float_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().float_schema(schema), _VARIABLE]}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [super().bool_schema(schema), _VARIABLE]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def config_schema() -> dict[str, Any]:
    return {"$schema": _AsWritten.schema_dialect, **Config.model_json_schema(schema_generator=_AsWritten)}
