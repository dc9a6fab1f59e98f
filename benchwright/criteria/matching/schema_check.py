"""JSON against a schema. `faults` runs in a worker process, where a pattern that backtracks for ever can be ended."""

import json
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from benchwright.criteria.matching.call_matching import frozen

MAX_FAULTS = 20


def check_schema(schema: Any) -> None:
    """Raises ValueError."""
    dialect = schema.get("$schema") if isinstance(schema, dict) else None
    if dialect is not None and not (isinstance(dialect, str) and validators.validator_for(schema, default=None)):  # type: ignore[arg-type]
        raise ValueError(f"its $schema, {dialect}, is not a known draft")
    kind = validators.validator_for(schema, default=Draft202012Validator) if dialect else Draft202012Validator
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"at {error.json_path}, {error.message}") from None
    root = specification_with(kind.META_SCHEMA["$schema"]).create_resource(schema)
    _check_references(root, Registry().resolver_with_root(root))


def _check_references(resource: Resource[Any], resolver: Any) -> None:
    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and isinstance(reference := resource.contents.get(keyword), str):
            try:
                resolver.lookup(reference)
            except (Unresolvable, ValueError):
                raise ValueError(f"{reference} is not in it, and nothing is fetched. Put it under $defs") from None
    for part in resource.subresources():
        _check_references(part, resolver.in_subresource(part))


def faults(request: dict[str, Any]) -> list[list[str]]:
    """The place and the message of the first faults."""
    errors = _validator(request["schema"], request["formats"]).iter_errors(json.loads(request["json"]))
    return [_described(best_match([error])) for error in islice(errors, MAX_FAULTS)]


def _described(error: ValidationError) -> list[str]:
    """Messages begin with the value, which may be so long that the complaint would be cut off."""
    value = repr(error.instance)
    message = error.message.replace(value, "the value") if len(value) > 80 else error.message
    return [error.json_path, message]


@lru_cache(maxsize=1)
def _validator(text: str, formats: bool) -> Any:
    schema = json.loads(text)
    kind = validators.validator_for(schema, default=Draft202012Validator)
    if isinstance(schema, dict):
        schema.pop("$schema", None)  # Or a reference to the root would switch back to the unextended class.
    extended = validators.extend(kind, {"multipleOf": _multiple_of, "uniqueItems": _unique_items})  # type: ignore[no-untyped-call]
    # The default registry would fetch a remote $ref.
    return extended(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER if formats else None)


def _multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Iterator[ValidationError]:
    """In decimal, since as floats 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError(f"{value!r} is not a multiple of {step}")


def _unique_items(validator: Any, wanted: bool, value: Any, schema: Any) -> Iterator[ValidationError]:
    """By hashing, since the library compares every pair of objects."""
    if wanted and validator.is_type(value, "array") and len(set(map(frozen, value))) < len(value):
        yield ValidationError(f"{value!r} has non-unique elements")
