"""Picking a target's outputs from its reply, by JMESPath."""

import json
from collections.abc import Callable
from typing import Annotated, Any

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator

from benchwright.models.failures import Blame, RequestFailed
from benchwright.targets.base import Outputs


def _check_path(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except JMESPathError:
        advice = """Write it as in docs[0].text. A name with Korean or a hyphen goes in double quotes: '"답변"'."""
        raise ValueError(f"not a JMESPath expression. {advice}") from None
    return expression


OutputPaths = dict[str, Annotated[str, AfterValidator(_check_path)]]


def read_outputs(paths: dict[str, str] | None, text: str) -> Outputs:
    if not paths:
        return {"response": text}
    try:
        reply = json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        raise RequestFailed(f"The reply is not JSON: {text}", Blame.UNCLEAR, passing=True) from None
    return pick_outputs(paths, [reply], lambda found: found[0], text)


def pick_outputs(paths: dict[str, str], parts: list[Any], join: Callable[[list[Any]], Any], shown: str) -> Outputs:
    """`join` makes one output of all that a path finds in the reply's parts. An error quotes `shown`."""
    outputs = {}
    for name, path in paths.items():
        try:
            found = [value for value in map(jmespath.compile(path).search, parts) if value is not None]
        except JMESPathError as error:
            raise RequestFailed(f"The outputs cannot be read from the reply: {error}", Blame.UNCLEAR) from None
        # A path that finds nothing may be mistyped, so a criterion that reads it gets an error and not an empty answer.
        if found:
            outputs[name] = join(found)
    if not outputs:
        raise RequestFailed(f"The reply has nothing at {', '.join(paths.values())}: {shown}", Blame.UNCLEAR)
    return outputs
