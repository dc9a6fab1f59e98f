import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp
from scripted_server import VERDICT, ScriptedServer

from benchwright.benchmark.case import Case
from benchwright.evaluation.trace_export import TraceExport, is_asked_for
from benchwright.evaluation.trace_tree import trace_tree
from benchwright.redaction import Mask
from benchwright.report.case import print_case
from benchwright.report.screen import Screen
from benchwright.results import Attempt, KeptRows, Result, passed

SECRET = "sk-made-up-4f9a1c77"
CALL = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "서울"}'}}
MESSAGES = [
    {"role": "assistant", "content": "Let me look.", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "[red]Sunny\x1b[2J"},
    {"role": "assistant", "content": "It is sunny."},
]


class Collector(ScriptedServer):
    def __init__(self):
        super().__init__()
        self.taken = []
        self.script = self.take

    def take(self, seen):
        self.taken += otlp.ExportTraceServiceRequest.FromString(seen.raw).resource_spans
        return web.Response()

    @property
    def spans(self):
        return [span for resource in self.taken for scope in resource.scope_spans for span in scope.spans]


@pytest.fixture
def collector(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
        yield collector


def attributes(holder):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in holder.attributes}


def outline(node):
    return [node["name"], *map(outline, node["children"])] if node["children"] else node["name"]


def attempt(outputs, results=None, name="c0", **inputs):
    return Attempt(Case(name, name, {"query": "q"} | inputs, {}, {}), 1, outputs, results or {})


def export(attempts, batches=1):
    """The warnings."""
    facts = {"id": "ab", "pipeline": "demo", "target": "app", "outputs_from": None, "started_at": datetime.now(UTC)}

    async def send():
        sender = TraceExport(SimpleNamespace(**facts, benchmark=SimpleNamespace(version="cd")), Mask({}))
        for _ in range(batches if sender.wanted else 0):
            await sender.send(len(attempts), lambda: attempts)
        sender.close()
        return sender.warnings

    return asyncio.run(send())


def test_the_app_the_tree_and_the_collector_share_one_trace(project, server, collector, quick_retries):
    def script(seen):
        if seen.is_judge:
            return VERDICT
        reply = {"answer": f"Sunny {SECRET}", "messages": MESSAGES, "usage": {"input_tokens": 7, "output_tokens": 3}}
        return web.json_response(reply, status=200 if seen.tries > 1 else 503)

    server.script = script
    project.setenv(APP_KEY=SECRET, OTEL_SERVICE_NAME="nightly", OTEL_EXPORTER_OTLP_HEADERS="x-team=a%20b")
    project.cases([{"query": f"Weather? {SECRET}", "expected_response": "Sunny"}])
    outputs = {"response": "answer", "messages": "messages", "usage": "usage"}
    project.config(
        {"app": {"type": "http", "url": server.url, "headers": {"X-Key": "${APP_KEY}"}, "outputs": outputs}},
        {"correct": {"type": "golden_answer", "model": "judge"}},
        models={"judge": {"model": "judge", "base_url": server.url, "price": {"input": 1, "output": 2}}},
    )
    first = project.run().run["id"]
    case, app = project.case("c0"), f"the app at {server.url[7:]}"
    target, judged = case["tree"]["children"]
    assert outline(target) == ["target", app, app, "assistant", "weather", "assistant"]
    assert (case["tree"]["tokens"], target["usd"], judged["usd"]) == (40, None, pytest.approx(40e-6))
    tries = [node["id"] for node in target["children"][:2]]
    assert [seen.headers["traceparent"] for seen in server.asked] == [f"00-{case['trace_id']}-{id}-01" for id in tries]

    printed = project.cli("show", "latest", "--case", "c0").out
    for text in ("│  ├─ tool weather", '{"city": "서울"}', "[red]Sunny\\x1b[2J", "└─ correct: Score 1.", '"verdict"'):
        assert text in printed

    (request,), spans = collector.seen, {span.name: span for span in collector.spans}
    assert (request.path, request.headers["x-team"], SECRET.encode() in request.raw) == ("/v1/traces", "a b", False)
    assert attributes(collector.taken[0].resource)["service.name"] == "nightly"
    assert {span.trace_id.hex() for span in collector.spans} == {case["trace_id"]}
    posts = [(span.span_id.hex(), span.status.code) for span in collector.spans if span.name == "POST"]
    assert posts == [(tries[0], 2), (tries[1], 0)]
    assert spans["chat judge"].parent_span_id == spans["score correct"].span_id
    chat, tool = attributes(spans["chat judge"]), attributes(spans["execute_tool weather"])
    assert (chat["gen_ai.usage.input_tokens"], chat["gen_ai.usage.output_tokens"]) == (20, 10)
    assert json.loads(json.loads(chat["gen_ai.output.messages"])[0]["parts"][0]["content"]) == VERDICT
    assert tool["gen_ai.tool.call.arguments"] == '{"city": "서울"}'
    assert attributes(spans["invoke_agent app"].events[0])["gen_ai.evaluation.score.value"] == 1

    collector.taken.clear()
    project.run("--outputs-from", first)
    assert {link.trace_id.hex() for span in collector.spans for link in span.links} == {case["trace_id"]}
    assert not any("gen_ai.usage.input_tokens" in attributes(span) for span in collector.spans)


def test_a_large_run_loses_no_span_and_a_resume_sends_only_what_it_did(project, server, judged, collector):
    judged(700, budget={"calls": 1300}, app={"concurrency": 32}, judge={"concurrency": 32})
    errors = project.run(exit=3).counts("correct")[2]
    assert len({span.trace_id for span in collector.spans}) == 700
    before = len(collector.spans)
    project.run("--resume")
    assert len({span.trace_id for span in collector.spans[before:]}) == errors
    assert len({(span.trace_id, span.span_id) for span in collector.spans}) == 700 * 5


def test_a_collector_that_is_down_costs_one_timeout_and_a_warning(collector, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"http://127.0.0.1:{unheard.getsockname()[1]}/in")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "1.5")
        started = time.monotonic()
        (warning,) = export([attempt({})] * 600, batches=20)
    assert time.monotonic() - started < 10
    assert "12,000 traces" in warning and "gave no answer" in warning


def test_a_refusing_collector_never_fails_the_run(project, judged, collector):
    collector.script = lambda seen: web.Response(status=401)
    judged(2)
    assert project.run().counts("correct") == (2, 0, 0, 0)
    assert "answered HTTP 401" in export([attempt({})])[0]


def test_spans_that_the_collector_rejects_are_reported(collector):
    partly = otlp.ExportTraceServiceResponse(partial_success={"rejected_spans": 1, "error_message": "too old"})
    collector.script = lambda seen: web.Response(body=partly.SerializeToString())
    (warning,) = export([attempt({})] * 3)
    assert "Up to 1 trace of" in warning and "too old" in warning


def test_a_request_that_is_too_large_is_sent_in_parts(collector):
    collector.script = lambda seen: web.Response(status=413) if len(seen.raw) > 20_000 else collector.take(seen)
    assert export([attempt({"response": "x" * 5000}, name=f"c{number}") for number in range(20)]) == []
    assert len(collector.spans) == 40


def test_content_is_kept_from_the_collector_unless_it_is_asked_for(collector, monkeypatch):
    monkeypatch.delenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
    export([attempt({"response": "Sunny", "messages": MESSAGES}, {"exact": passed(True, "Sunny")}, query="Sunny")])
    assert len(collector.spans) == 6 and b"unny" not in collector.seen[0].raw


def test_only_the_standard_variables_switch_it_on(collector, monkeypatch):
    named = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url}
    assert is_asked_for(named) and is_asked_for({"OTEL_TRACES_EXPORTER": "console, otlp"})
    for variables in ({}, named | {"OTEL_SDK_DISABLED": "TRUE"}, named | {"OTEL_TRACES_EXPORTER": "none"}):
        assert not is_asked_for(variables | {"OTEL_SERVICE_NAME": "x"})
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
    assert "grpc is not supported" in export([attempt({})])[0] and not collector.seen
    unloaded = "import sys, benchwright.session, benchwright.report.case; sys.exit('opentelemetry' in sys.modules)"
    subprocess.run([sys.executable, "-c", unloaded], check=True)


def test_the_history_is_not_among_the_targets_steps():
    again = [MESSAGES[0] | {"content": "Again."}, MESSAGES[1] | {"content": "Rain"}]
    (target,) = trace_tree("ab", attempt({"messages": MESSAGES + again}, history=MESSAGES))["children"]
    assert [step["output"] for step in target["children"]] == ["Again.", "Rain"]


def test_a_targets_own_steps_nest_and_add_up():
    inner = [{"name": "rank", "usage": {"prompt_tokens": 5, "cost": 0.5}}, "a note"]
    steps = [{"name": "search", "seconds": 2, "steps": inner}, {"name": "write", "usage": {"tokens": 7, "usd": 1}}]
    tree = trace_tree("ab", attempt({"steps": steps}))
    assert outline(tree) == ["c0", ["target", ["search", "rank", "step 2"], "write"]]
    assert (tree["tokens"], tree["usd"]) == (12, 1.5)


@pytest.mark.parametrize("odd", [3, "text", [None], {"a": 1}, [{"name": [], "role": []}], [{"name": 1, "started": -1}]])
def test_outputs_of_any_shape_are_shown_and_exported(collector, odd):
    odd = attempt(dict.fromkeys(("response", "messages", "tool_calls", "steps", "usage"), odd))
    print_case(Screen(), "ab", [odd])
    assert export([odd]) == []


def test_details_and_differing_rows_stand_under_their_result(capsys):
    claims = [{"claim": "[bold]It rains", "verdict": "unsupported"}, {"claim": "Sun", "quote": "sunny"}]
    expected = {"columns": ["[i]n\x1b", "[i]n\x1b"], "rows": [[None, ""], [1, "1"]], "differing": 1, "total": 9}
    results = {
        "grounded": Result("scored", "Half.", 0.5, details={"missing": "A date.", "claims": claims}),
        "rows": Result("pending", "They differ.", rows=KeptRows("One is missing.", expected, None)),
    }
    print_case(Screen(), "ab", [attempt({}, results)])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.split("\n")]
    wanted = ["missing A date.", "claim verdict quote", "[bold]It rains unsupported", "[i]n\\x1b [i]n\\x1b"]
    wanted += ["rows Pending. They differ. One is missing.", "* NULL ''", "1 '1'"]
    assert [line for line in wanted if line not in lines] == []
