"""An attempt's trace as a tree, from which the terminal, JSON and OTLP all draw."""

import re
from typing import Any

from benchwright.evaluation.trace_node import Kind, Node, known
from benchwright.evaluation.trace_steps import reported_steps, reported_usage
from benchwright.models.calls import Span
from benchwright.results import Attempt, Result, trace_id
from benchwright.text import digest

_TRACEPARENT = re.compile(r"00-([0-9a-f]{32})-([0-9a-f]{16})-01")
_RENAMED = {"request": "input", "reply": "output"}


def trace_tree(run_id: str, attempt: Attempt) -> Node:
    own_id = trace_id(run_id, attempt.case.id, attempt.repetition)
    calls: dict[str, list[Node]] = {}
    for span in attempt.trace:
        calls.setdefault(span["step"], []).append(_call(span, own_id))
    steps = [_target(attempt, calls.pop("target", []))]
    steps += [_criterion(name, result, calls.pop(name, [])) for name, result in attempt.results.items()]
    steps += [_summed(known("criterion", name, children=unfinished)) for name, unfinished in calls.items()]
    root = _summed(known("case", attempt.case.id, children=steps))
    _number(root, digest(own_id))
    return root


def _call(span: Span, own_id: str) -> Node:
    request = span.get("request")
    is_http = isinstance(request, dict) and "url" in request
    kind: Kind = "model" if isinstance(request, list) else "request" if is_http else "call"
    fields = {
        _RENAMED.get(key, key): value for key, value in span.items() if key not in ("step", "name", "traceparent")
    }
    node = known(kind, span["name"], **fields)
    if "usd" in span:
        node["usd"] = span["usd"]
    if sent := _TRACEPARENT.fullmatch(span.get("traceparent", "")):
        node["id"] = sent[2]
        if sent[1] != own_id:
            node["made_in"] = sent[1]
    return node


def _target(attempt: Attempt, calls: list[Node]) -> Node:
    outputs = attempt.outputs or {}
    target = known("target", "target", input=attempt.case.inputs, output=outputs.get("response"), children=calls)
    calls += reported_steps(outputs, attempt.case.inputs.get("history"))
    failures = (result.reason for result in attempt.results.values() if result.status == "error")
    if attempt.outputs is None and (failure := next(failures, None)):
        target["error"] = failure
    reported: Any = reported_usage(outputs.get("usage"))
    _summed(target).update(reported)
    if target.get("tokens") and "usd" not in target:
        target["usd"] = None
    return target


def _criterion(name: str, result: Result, calls: list[Node]) -> Node:
    verdict = {"status": result.status, "score": result.score, "label": result.label, "reason": result.reason}
    return _summed(known("criterion", name, **verdict, children=calls))


def _summed(node: Node) -> Node:
    """Gives it the time, tokens and cost of what is below it."""
    if timed := [child for child in node["children"] if "started" in child]:
        node["started"] = min(child["started"] for child in timed)
        node["seconds"] = round(max(child["started"] + child.get("seconds", 0) for child in timed) - node["started"], 3)
    if spenders := _spenders(node):
        costs = [spender.get("usd") for spender in spenders]
        node["tokens"] = sum(spender.get("tokens", 0) for spender in spenders)
        node["usd"] = None if None in costs else sum(filter(None, costs))
    return node


def _spenders(node: Node) -> list[Node]:
    """A step's own usage includes that of its steps."""
    return [
        spender
        for child in node["children"]
        for spender in ([child] if "tokens" in child or "usd" in child else _spenders(child))
    ]


def _number(node: Node, span_id: str) -> None:
    """By kind and name, so that an id stays when `--resume` adds calls."""
    node.setdefault("id", span_id)
    seen: dict[tuple[str, str], int] = {}
    for child in node["children"]:
        place = child["kind"], child["name"]
        seen[place] = seen.get(place, 0) + 1
        _number(child, digest([span_id, *place, seen[place]]))
