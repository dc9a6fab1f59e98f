"""The tools and the reply's format that a model is offered, brought into OpenAI's form."""

from typing import Any

from benchwright.targets.base import template_in


def check_tools(tools: Any) -> Any:
    """A validator. A template is left for each case to fill."""
    return tools if tools is None or (isinstance(tools, str) and template_in(tools)) else as_tools(tools)


def as_tools(tools: Any) -> list[dict[str, Any]]:
    """From OpenAI's form, Anthropic's, or plain `{name, description, parameters}`."""
    if not isinstance(tools, list):
        raise ValueError("must be a list of tools, each as {name, description, parameters}.")
    offered: dict[str, dict[str, Any]] = {}
    for number, tool in enumerate(tools, 1):
        fields = tool.get("function", tool) if isinstance(tool, dict) else None
        if not isinstance(fields, dict) or not isinstance(name := fields.get("name"), str) or not name:
            raise ValueError(f"tool {number} has no name. Write it as {{name, description, parameters}}.")
        if name in offered:
            raise ValueError(f'two tools are named "{name}".')
        function = {"parameters" if key == "input_schema" else key: fields[key] for key in fields if key != "type"}
        schema = function.setdefault("parameters", {"type": "object", "properties": {}})
        if not isinstance(schema, dict) or (schema and schema.get("type") != "object"):
            raise ValueError(f'the parameters of "{name}" must be a JSON Schema, as {{type: object, properties: …}}.')
        offered[name] = {"type": "function", "function": function}
    return list(offered.values())


def as_response_format(wanted: Any) -> Any:
    match wanted:
        case None | {"type": "text" | "json_object"}:
            return wanted
        case {"type": "json_schema", "json_schema": {"schema": dict()} as named}:
            return wanted | {"json_schema": {"name": "response", **named}}
        case {"type": "object" | "array"}:
            return {"type": "json_schema", "json_schema": {"name": "response", "schema": wanted}}
    raise ValueError("must be a JSON Schema, as {type: object, properties: …}, or {type: json_object} for any JSON.")
