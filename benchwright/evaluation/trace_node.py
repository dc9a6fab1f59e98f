"""One node of a trace's tree, as plain data."""

from typing import Any, Literal, Required, TypedDict

Kind = Literal["case", "target", "criterion", "model", "request", "call", "message", "tool", "step"]


class Node(TypedDict, total=False):
    """What is not known is left out."""

    id: str
    """Its span id, as it is exported and as it stood in a `traceparent`."""
    kind: Required[Kind]
    name: Required[str]
    children: Required[list["Node"]]
    started: float
    seconds: float
    input: Any
    output: Any
    error: str
    tokens: int
    """A case, a target and a criterion have the sum of what is below them, and so for `usd`."""
    prompt_tokens: int
    usd: float | None
    """None where a price is unknown."""

    status: str
    score: float
    label: str
    reason: str
    """These four are a criterion's."""

    call_id: str
    """A tool call's."""
    made_in: str
    """The id of the trace in which the call was made, if its outputs were taken over from another run."""

    provider: str
    asked: str
    model: str
    tools: list[str]
    tool_calls: list[Any]
    finish_reason: str
    cached: bool
    throttled: int
    events: int
    first_event: float
    printed: str
    """From `provider` on, as in a `Span`."""


def known(kind: Kind, name: str, **fields: Any) -> Node:
    node: Any = {"kind": kind, "name": name} | {key: value for key, value in fields.items() if value is not None}
    node.setdefault("children", [])
    result: Node = node
    return result
