"""Jinja templates in a config. A value that fills one is never read as a template itself."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any
from urllib.parse import quote

from jinja2 import StrictUndefined, TemplateSyntaxError, Undefined, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from pydantic import AfterValidator

from benchwright.errors import CaseFailed
from benchwright.text import as_text, texts_in


@cache
def _environment(spell: Callable[[Any], str]) -> ImmutableSandboxedEnvironment:
    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        finalize=lambda value: value if isinstance(value, Undefined) else spell(value),
    )
    environment.filters["tojson"] = lambda value, indent=None: json.dumps(value, ensure_ascii=False, indent=indent)
    environment.globals.clear()  # A key may be called `range` or `dict`, and copying these costs every render.
    return environment


def as_url_part(value: Any) -> str:
    return quote(as_text(value), safe="")


class Template:
    def __init__(self, source: str, spell: Callable[[Any], str] = as_text) -> None:
        environment = _environment(spell)
        tree = environment.parse(source)
        self.keys = sorted(meta.find_undeclared_variables(tree))
        match tree.body:
            case [nodes.Output(nodes=[nodes.Name(name=key)])]:
                self._only_key: str | None = key
            case _:
                self._only_key = None
        self._compiled = environment.from_string(source)

    def text(self, values: Mapping[str, Any]) -> str:
        try:
            return self._compiled.render({key: "" if values[key] is None else values[key] for key in self.keys})
        except Exception as error:
            raise CaseFailed(f"The template cannot be filled: {error}") from error

    def value(self, values: Mapping[str, Any]) -> Any:
        """As `text`, but a template that is nothing but `{{ key }}` gives a list or a mapping as it is."""
        if self._only_key and isinstance(values[self._only_key], list | dict):
            return values[self._only_key]
        return self.text(values)


def check_templates(value: Any) -> Any:
    """A validator for an option whose texts, at any depth, are templates."""
    for source in texts_in(value):
        try:
            Template(source)
        except TemplateSyntaxError as error:
            raise ValueError(
                f"not a valid template: {str(error.message).rstrip('.')}. A key is written {{{{ key }}}}."
            ) from None
    return value


TemplateText = Annotated[str, AfterValidator(check_templates)]
