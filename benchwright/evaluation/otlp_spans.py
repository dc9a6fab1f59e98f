"""A trace's tree as OpenTelemetry spans, named by the GenAI semantic conventions."""

import os
import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import Link, SpanContext, SpanKind, Status, StatusCode, TraceFlags

from benchwright.evaluation.otlp_content import content_of
from benchwright.evaluation.trace_node import Node
from benchwright.evaluation.trace_tree import trace_tree
from benchwright.redaction import Mask
from benchwright.results import Attempt, trace_id
from benchwright.store.run import Run
from benchwright.text import as_text, clip, map_texts

MOST_CHARACTERS = 100_000
_OPERATIONS = {"target": "invoke_agent", "model": "chat", "tool": "execute_tool"}
_SCOPE = InstrumentationScope("benchwright", version("benchwright"))


class SpanMaker:
    def __init__(self, run: Run, hide: Mask) -> None:
        self._run, self._hide = run, hide
        self._resource = Resource.create()
        if str(self._resource.attributes["service.name"]).startswith("unknown_service"):
            self._resource = self._resource.merge(Resource({"service.name": "benchwright"}))
        capture = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
        self._with_content = capture.strip().lower() in ("true", "span_only", "span_and_event")
        limits = (os.environ.get(f"OTEL_{of}ATTRIBUTE_VALUE_LENGTH_LIMIT", "") for of in ("SPAN_", ""))
        self._most_characters = max(1, next((int(limit) for limit in limits if limit.isdecimal()), MOST_CHARACTERS))

    def spans(self, attempt: Attempt) -> list[ReadableSpan]:
        run, tree = self._run, trace_tree(self._run.id, attempt)
        shared = {
            "benchwright.pipeline": run.pipeline,
            "benchwright.benchmark.version": run.benchmark.version,
            "benchwright.run.id": run.id,
            "benchwright.target": run.target,
            "benchwright.case.id": attempt.case.id,
            "benchwright.repetition": attempt.repetition,
        }
        own_id, now = trace_id(run.id, attempt.case.id, attempt.repetition), time.time()
        end = tree.get("started", now) + tree.get("seconds", 0)
        scores = [self._score(node, end) for node in tree["children"] if "status" in node]

        def walk(node: Node, parent: SpanContext | None, moment: float) -> Iterator[ReadableSpan]:
            """A node without a time of its own is a point at `moment`. Siblings are a microsecond apart, in order."""
            context, started = _context(own_id, node["id"]), node.get("started", moment)
            ended = started + node.get("seconds", 0)
            failure = node.get("error") or (node["reason"] if node.get("status") == "error" else None)
            yield ReadableSpan(
                self._text(self._name(node)),
                context,
                parent,
                self._resource,
                self._spelled(shared | self._attributes(node) | {"error.type": failure and "_OTHER"}),
                events=scores if node["kind"] == "target" else (),
                links=[Link(_context(node["made_in"], node["id"]))] if "made_in" in node else (),
                kind=SpanKind.CLIENT if node["kind"] in ("model", "request") else SpanKind.INTERNAL,
                status=self._status(failure),
                start_time=_nanoseconds(started),
                end_time=_nanoseconds(ended),
                instrumentation_scope=_SCOPE,
            )
            for number, child in enumerate(node["children"]):
                yield from walk(child, context, (ended if child["kind"] == "criterion" else started) + number / 1e6)

        return list(walk(tree, None, now))

    def _name(self, node: Node) -> str:
        """Of few different values, as backends want: the case's id is an attribute."""
        match node["kind"]:
            case "case":
                return f"evaluate {self._run.pipeline}"
            case "target":
                return f"invoke_agent {self._run.target}"
            case "model" | "tool" as kind:
                return f"{_OPERATIONS[kind]} {node.get('asked', node['name'])}"
            case "request":
                return str(node["input"].get("method"))
            case "criterion":
                return f"score {node['name']}"
        return node["name"]

    def _attributes(self, node: Node) -> dict[str, Any]:
        kind = node["kind"]
        attributes = {
            "gen_ai.operation.name": _OPERATIONS.get(kind),
            "gen_ai.agent.name": self._run.target if kind == "target" else None,
            "gen_ai.tool.name": node["name"] if kind == "tool" else None,
            "gen_ai.tool.call.id": node.get("call_id"),
            "gen_ai.provider.name": node.get("provider"),
            "gen_ai.request.model": node.get("asked"),
            "gen_ai.response.model": node.get("model") or None,
            "gen_ai.response.finish_reasons": (node.get("finish_reason", "stop"),) if "model" in node else None,
            "gen_ai.response.time_to_first_chunk": node.get("first_event"),
            "http.request.method": node["input"].get("method") if kind == "request" else None,
            "benchwright.cached": node.get("cached"),
            "benchwright.throttled": node.get("throttled"),
        }
        attributes |= self._usage(node) | (self._verdict(node) if "status" in node else {})
        return attributes | (content_of(node, self._hidden) if self._with_content else {})

    def _usage(self, node: Node) -> dict[str, Any]:
        """Backends add usage up, so sums are left out, and so is what another run paid for."""
        is_sum = node["kind"] in ("case", "criterion") or (node["kind"] == "target" and "prompt_tokens" not in node)
        taken_over = self._run.outputs_from and node.get("started", 0) < self._run.started_at.timestamp()
        if is_sum or taken_over or any("prompt_tokens" in child for child in node["children"]):
            return {}
        sent = node.get("prompt_tokens")
        return {
            "gen_ai.usage.input_tokens": sent,
            "gen_ai.usage.output_tokens": None if sent is None else node.get("tokens", sent) - sent,
            "benchwright.usd": node.get("usd"),
        }

    def _verdict(self, criterion: Node) -> dict[str, Any]:
        return {
            "gen_ai.evaluation.name": criterion["name"],
            "gen_ai.evaluation.score.value": criterion.get("score"),
            "gen_ai.evaluation.score.label": criterion.get("label"),
            "gen_ai.evaluation.explanation": criterion["reason"] if self._with_content else None,
            "benchwright.status": criterion["status"],
        }

    def _score(self, criterion: Node, end: float) -> Event:
        return Event("gen_ai.evaluation.result", self._spelled(self._verdict(criterion)), _nanoseconds(end))

    def _status(self, failure: str | None) -> Status:
        if not failure:
            return Status()
        return Status(StatusCode.ERROR, self._text(failure) if self._with_content else None)

    def _spelled(self, attributes: dict[str, Any]) -> dict[str, Any]:
        given = ((name, value) for name, value in attributes.items() if value is not None)
        return {name: self._text(value) if isinstance(value, str) else value for name, value in given}

    def _hidden(self, value: Any) -> str:
        """Before it becomes JSON, where a secret within JSON would be escaped twice."""
        return as_text(map_texts(value, self._hide))

    def _text(self, text: str) -> str:
        return clip(self._hide(text), self._most_characters).encode(errors="replace").decode()


def _context(trace: str, span: str) -> SpanContext:
    return SpanContext(int(trace, 16), int(span, 16), is_remote=False, trace_flags=TraceFlags(TraceFlags.SAMPLED))


def _nanoseconds(seconds: float) -> int:
    return round(seconds * 1e6) * 1000
