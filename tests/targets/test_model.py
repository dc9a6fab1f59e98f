import json

import pytest
from scripted_server import completion

from benchwright.targets.offers import as_response_format, as_tools

CITY = {"type": "object", "properties": {"city": {"type": "string", "maxLength": 40}}, "required": ["city"]}
WEATHER = {"name": "weather", "description": "The weather in a city. " * 40, "parameters": CITY}
CALL = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "서울"}'}}


def test_tools_and_a_format_are_sent_and_calls_come_out(project, server, model):
    calling = {"finish_reason": "tool_calls", "tool_calls": [CALL]}
    server.script = lambda seen: completion("", **calling) if seen.prompt == "question 0" else None
    project.cases(2)
    target = {"type": "model", "model": "app", "tools": [WEATHER], "tool_choice": "weather", "response_format": CITY}
    project.config({"app": target}, models={"app": model("app")})
    project.run()
    sent = server.seen[0].body
    assert sent["tools"] == [{"type": "function", "function": WEATHER}]
    assert sent["tool_choice"] == {"type": "function", "function": {"name": "weather"}}
    assert sent["response_format"] == {"type": "json_schema", "json_schema": {"name": "response", "schema": CITY}}
    called = project.case("c0")
    assert called["outputs"] == {"response": "", "tool_calls": [{"name": "weather", "arguments": {"city": "서울"}}]}
    assert called["trace"][0]["tool_calls"][0]["id"] == "call_1"
    assert project.case("c1")["outputs"] == {"response": "question 1", "tool_calls": []}


def test_a_case_may_bring_its_own_tools_and_the_estimate_counts_them(project, server, judged):
    judged([{"query": "q", "expected_response": "q", "tools": tools} for tools in (json.dumps([WEATHER]), "")])
    own = ("--set", "map.input=[query, tools]", "--set", "evaluate.targets.app.tools='{{ tools }}'")
    without, offered = (project.cli("check", "demo.yaml", "--json", *own[:n]).json["estimate"] for n in (2, 4))
    assert 250 < offered["tokens"] - without["tokens"] < 300
    project.run(*own)
    assert sorted(len(seen.body.get("tools", ())) for seen in server.asked) == [0, 1]


def test_each_known_form_of_a_tool_is_read():
    forms = [{"type": "function", "function": {"name": "a", "parameters": CITY}}, {"name": "a", "input_schema": CITY}]
    assert [as_tools([form]) for form in forms] == [forms[:1], forms[:1]]


@pytest.mark.parametrize(
    ("read", "value", "cause"),
    [
        (as_tools, "weather", "must be a list"),
        (as_tools, [{"description": "x"}], "tool 1 has no name"),
        (as_tools, [WEATHER, WEATHER], "two tools"),
        (as_tools, [{"name": "a", "parameters": {"city": "string"}}], "JSON Schema"),
        (as_response_format, "json", "JSON Schema"),
    ],
)
def test_what_no_server_would_take_is_refused_beforehand(read, value, cause):
    with pytest.raises(ValueError, match=cause):
        read(value)
