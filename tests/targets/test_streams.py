import asyncio
import json

import pytest
from scripted_server import Streamed

from benchwright.models.failures import RequestFailed
from benchwright.targets.sse import read_events
from benchwright.targets.streams import Stream

DONE = "data: [DONE]\n\n"


def data(value, name=None):
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(value)}\n\n"


def delta(finish_reason=None, **fields):
    return data({"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]})


def piece(index, **function):
    return delta(tool_calls=[{"index": index, "function": function}])


def read(text, paths=None, until=None, size=1):
    async def chunks():
        for start in range(0, len(raw := text.encode()), size):
            yield raw[start : start + size]

    async def outputs():
        stream = Stream(until)
        async for event in read_events(chunks()):
            if stream.ends_with(event):
                break
        return stream.outputs(paths)

    return asyncio.run(outputs())


@pytest.mark.parametrize("size", [1, 7, 1000])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_events_are_the_same_however_lines_end_and_bytes_are_split(newline, size):
    text = "\ufeffdata:서울\n: comment\n\n:ping\n\nid: 1\nretry: 5\ndata:  a\u2028\ndata\ndata: b: c\n\n: bye\n"
    assert read(text.replace("\n", newline), size=size) == {"response": "서울 a\u2028\n\nb: c"}


@pytest.mark.parametrize(
    ("text", "response"),
    [
        (delta(role="assistant") + delta(content="a") + delta(content=" ") + DONE + delta(content="late"), "a "),
        (delta(content="a") + delta("stop") + data({"choices": [], "usage": {}}), "a"),
        (delta(content="a") + "data: [DONE]", "a"),
        (delta(content="\ud83d") + delta(content="\ude00") + DONE, "😀"),
        (delta("stop"), ""),
        ("data: 4\n\nevent: ping\ndata: 12:00\n\ndata: {\n\ndata: true\n\nevent: done\n\n", "4{true"),
        (data("a\n") + data("b"), "a\nb"),
    ],
)
def test_deltas_and_plain_text_need_no_outputs(text, response):
    assert read(text) == {"response": response}


def test_paths_join_texts_and_lists_and_keep_the_last_of_the_rest():
    text = data({"text": "hm"}, "thinking") + data([{"id": 1}], "docs") + data([{"id": 2}], "docs")
    text += data({"type": "tool", "error": "retrying"}) + data({"text": "A", "n": 1}, "answer")
    text += data({"text": "B"}, "answer") + data({"n": 2}, "end")
    paths = {"response": "event == 'answer' && text || null", "docs": "data[*].id", "n": "n", "absent": "x"}
    assert read(text, paths, until="end") == {"response": "AB", "docs": [1, 2], "n": 2}


def test_tool_calls_are_put_together_from_their_pieces():
    text = (
        piece(0, name="weather", arguments='{"ci') + piece(1, name="now") + piece(0, arguments='ty": "Seoul"}') + DONE
    )
    assert read(text, {"tool_calls": "choices[0].delta.tool_calls"})["tool_calls"] == [
        {"name": "weather", "arguments": {"city": "Seoul"}},
        {"name": "now", "arguments": {}},
    ]


@pytest.mark.parametrize(
    ("text", "until", "cause"),
    [
        (delta(content="a"), None, "without a finish_reason"),
        ("data: a\n\ndata: b", None, "middle of an event"),
        ("data: a\n\nda", None, "middle of an event"),
        ("data: a\n\n", "end", 'without "end"'),
        ("data: a\n\n" + DONE, "end", 'without "end"'),
        (data({"type": "message_start"}) + data({"delta": {"text": "a"}}), None, "without message_stop"),
        (": nothing\n\n", None, "without an answer"),
        ("data: a\n\nevent: error\ndata: overloaded\n\n", None, "an error: overloaded"),
        (delta(content="a") + data({"error": {"message": "boom"}}) + DONE, None, "boom"),
        (delta(content="a") + 'data: {"choi\n\n' + DONE, None, "not whole JSON"),
        (data({"token": "a"}), None, "Set `outputs`"),
    ],
)
def test_a_broken_stream_is_an_error_and_not_a_short_answer(text, until, cause):
    with pytest.raises(RequestFailed, match=cause):
        read(text, until=until)


def test_a_lost_stream_is_asked_for_again_and_the_first_event_is_timed(project, server, quick_retries):
    whole = [": hello\n\n", 0.2, delta(content="question"), 0.2, delta(content=" 0"), DONE, 60]
    server.script = lambda seen: Streamed(whole if seen.tries > 1 else ["data: quest\n\n", ConnectionResetError])
    project.cases(1)
    project.config({"app": {"type": "http", "url": server.url, "timeout": 20}})
    assert project.run().run["criteria"]["exact"]["mean"] == 1
    lost, answered = project.case("c0")["trace"]
    assert "connection failed" in lost["error"]
    assert 0.2 <= answered["first_event"] < answered["seconds"] - 0.1
    assert answered["events"] == 3
