import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scoring import criterion, decomposed, outcome, result

from benchwright.conversation import calls_in
from benchwright.criteria.matching.call_matching import in_any_order, in_order


def weather(city, **more):
    return {"name": "weather", "arguments": {"city": city} | more}


SEOUL, BUSAN = weather("서울"), weather("부산")


def score(made, expected, **options):
    return outcome(result(criterion("tool_calls", **options), {"tool_calls": made}, expected_tools=expected))


@pytest.mark.parametrize(
    ("made", "expected", "any_order", "ordered", "exact", "subset"),
    [
        ([SEOUL, BUSAN], [SEOUL, BUSAN], 1, 1, 1, 1),
        ([SEOUL, SEOUL], [SEOUL, SEOUL], 1, 1, 1, 1),
        ([SEOUL, BUSAN], [BUSAN, SEOUL], 1, 0.5, 0, 1),
        ([SEOUL, SEOUL], [SEOUL, BUSAN], 0.5, 0.5, 0, 0.5),
        ([SEOUL, BUSAN], ["weather", SEOUL], 1, 0.5, 0, 1),
        (["a", "x", "b"], ["a", "b"], 1, 1, 0, 0.6667),
        (["b", "c"], ["a", "b", "c"], 0.6667, 0.6667, 0, 1),
        ("a, b", '["a", "b"]', 1, 1, 1, 1),
        ([], ["a"], 0, 0, 0, 1),
        ("", [], 1, 1, 1, 1),
        (["a"], "[]", 0, 0, 0, 0),
        (["a"], None, *["skipped"] * 4),
        ('[{"name": "a"', ["a"], 0, 0, 0, 0),
        (["a"], [{"tool": "a"}], *["error"] * 4),
        (["a"], [{"name": "a", "arguments": '{"x": '}], *["error"] * 4),
    ],
)
def test_calls_are_matched_one_to_one(made, expected, any_order, ordered, exact, subset):
    scores = [score(made, expected, match=match) for match in ("any_order", "in_order", "exact", "subset")]
    assert scores == [any_order, ordered, exact, subset]


@pytest.mark.parametrize(
    ("made", "expected", "exact", "subset"),
    [
        ({"a": 1.0, "b": decomposed("서울")}, {"b": "서울", "a": 1}, 1, 1),
        ('{"a": 1}', {"a": 1}, 1, 1),
        ({"a": True}, {"a": 1}, 0, 0),
        ({"a": "1"}, {"a": 1}, 0, 0),
        ({"a": [1, 2]}, {"a": [2, 1]}, 0, 0),
        ({"a": {"x": 1, "y": 2}, "b": 3}, {"a": {"x": 1}}, 0, 1),
        ({}, {"a": None}, 0, 0),
        ({"a": 1}, {}, 0, 1),
        (None, {}, 1, 1),
        ('{"a": ', {"a": 1}, 0, 0),
    ],
)
def test_arguments_compare_as_json(made, expected, exact, subset):
    calls = [[{"name": "f", "arguments": arguments}] for arguments in (made, expected)]
    assert [score(*calls, arguments=arguments) for arguments in ("exact", "subset", "ignore")] == [exact, subset, 1]


@pytest.mark.parametrize(
    ("options", "expected", "right"),
    [
        ({"required": "a"}, None, 1),
        ({"required": ["a", "c"]}, None, 0),
        ({"forbidden": "c"}, None, 1),
        ({"forbidden": "b", "ignore": "b"}, ["a"], 0),
        ({"forbidden": "c"}, ["c"], "error"),
        ({"allow_extra": False}, ["a"], 0.5),
        ({"match": "exact", "ignore": "b"}, ["a"], 1),
        ({"partial_credit": False}, ["a", "c"], 0),
    ],
)
def test_options(options, expected, right):
    assert score(["a", "b"], expected, **options) == right


def test_the_reason_names_the_argument_that_differs():
    found = result(criterion("tool_calls"), {"tool_calls": [SEOUL, SEOUL]}, expected_tools=[SEOUL, BUSAN])
    assert found.reason == 'It made 1 of 2 expected calls. In weather, city is "서울", not "부산".'


CITY = {"city": "서울"}
OPENAI = [
    {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "weather", "arguments": json.dumps(CITY)}}]},
    {"role": "tool", "tool_call_id": "1", "content": "맑음"},
]
SHAPES = {
    "openai": OPENAI,
    "responses": [
        {"type": "function_call", "call_id": "1", "name": "weather", "arguments": json.dumps(CITY)},
        {"type": "function_call_output", "call_id": "1", "output": "맑음"},
    ],
    "anthropic": [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "weather", "input": CITY}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "맑음"}]},
    ],
    "gemini": [
        {"role": "model", "parts": [{"functionCall": {"name": "weather", "args": CITY}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "weather", "response": "맑음"}}]},
    ],
    "bedrock": [
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "1", "name": "weather", "input": CITY}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "1", "content": "맑음"}}]},
    ],
    "langchain": [
        {"type": "ai", "data": {"tool_calls": [{"id": "1", "name": "weather", "args": CITY}]}},
        {"type": "tool", "data": {"tool_call_id": "1", "content": "맑음"}},
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_calls_and_results_are_read_from_messages(shape):
    twice = calls_in(json.dumps(SHAPES[shape] * 2))
    assert [(call.name, call.arguments, call.result) for call in twice] == [("weather", CITY, "맑음")] * 2


@pytest.mark.parametrize(
    ("outputs", "keys", "right"),
    [
        ({"messages": OPENAI}, {}, 0),
        ({"messages": OPENAI, "tool_calls": ""}, {}, 0),
        ({"messages": [*OPENAI, {"role": "assistant", "content": "맑아요"}]}, {"history": OPENAI}, 1),
        ({"messages": {"choices": [{"message": OPENAI[0]}]}}, {}, 0),
        ({"tool_calls": "search, weather"}, {}, 0),
        ({"tool_calls": "weather(city='서울')"}, {}, 0),
        ({"response": "맑아요"}, {}, "error"),
    ],
)
def test_a_forbidden_call_cannot_hide(outputs, keys, right):
    assert outcome(result(criterion("tool_calls", forbidden="weather"), outputs, **keys)) == right


@given(st.lists(st.sets(st.integers(0, 4)).map(sorted), min_size=5, max_size=5))
def test_the_matching_is_as_large_as_trying_every_one_finds(fitting):
    tried = [
        [at for places, at in zip(fitting, order, strict=True) if at in places] for order in permutations(range(5))
    ]
    longest_rising = max(
        len(part)
        for places in tried
        for part in ([at for bit, at in enumerate(places) if mask >> bit & 1] for mask in range(2 ** len(places)))
        if part == sorted(part)
    )
    for pairs, size in ((in_any_order(fitting), max(map(len, tried))), (in_order(fitting), longest_rising)):
        assert len(set(pairs.values())) == len(pairs) == size
        assert all(at in fitting[wanted] for wanted, at in pairs.items())


def test_an_empty_list_hides_no_call_and_a_history_handed_back_with_more_fields_adds_none():
    history = [{"role": "user", "content": "Drop it."}, {"role": "assistant", "tool_calls": [{"name": "drop"}]}]
    outputs = {"tool_calls": [], "messages": [turn | {"id": "m1"} for turn in history]}
    it = criterion("tool_calls", forbidden="drop")
    assert (outcome(result(it, outputs)), outcome(result(it, outputs, history=history))) == (0, 1)
