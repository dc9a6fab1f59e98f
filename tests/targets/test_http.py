import pytest
from aiohttp import web

AWKWARD = '{{7*7}} {# ${HOME} file://x "a" \\ &b=c/../?#\n한글'

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def app(project, server):
    def write(cases, path="/ask", evaluate=None, **options):
        project.cases(cases)
        target = {"type": "http", "url": server.url + path, "outputs": {"response": "answer"}} | options
        project.config({"app": target}, evaluate=evaluate)

    server.script = lambda seen: web.json_response({"answer": seen.body["query"]})
    return write


def test_data_stays_text_in_the_body_and_the_address(project, server, app):
    server.script = lambda seen: web.json_response({"answer": seen.query["q"], "docs": [{"text": "a"}, {"text": "b"}]})
    app(
        [{"query": AWKWARD, "expected_response": AWKWARD}],
        "/ask?q={{ query }}",
        body={"question": "{{ query }}", "nested": ["Q: {{ query }}"], "top_k": 3},
        outputs={"response": "answer", "retrieved_context": "docs[*].text"},
    )
    project.run()
    assert server.seen[0].body == {"question": AWKWARD, "nested": [f"Q: {AWKWARD}"], "top_k": 3}
    assert project.case("c0")["outputs"] == {"response": AWKWARD, "retrieved_context": ["a", "b"]}


def test_data_stays_text_in_a_models_prompt(project, server, judged):
    judged([{"query": AWKWARD, "expected_response": "x"}])
    project.run("--set", "evaluate.targets.app.system=About {{ query }}")
    assert [message["content"] for message in server.asked[0].body["messages"]] == [f"About {AWKWARD}", AWKWARD]


def test_each_case_is_a_new_conversation_with_its_inputs_only(project, server, app):
    server.script = lambda seen: web.json_response({"answer": "x"}, headers={"Set-Cookie": "session=1"})
    app(3, concurrency=1)
    project.run()
    assert [(seen.body, "Cookie" in seen.headers) for seen in server.seen] == [
        ({"query": f"question {n}"}, False) for n in range(3)
    ]


def test_a_template_that_names_a_reference_is_refused(project, app):
    app(1, body={"hint": "{{ expected_response }}"})
    assert '"expected_response" is a reference key' in project.refused()


@pytest.mark.parametrize("status", [422, 500])
def test_errors_stay_beside_the_mean_and_no_gate_passes_on_the_rest(project, server, app, status):
    answer = server.script
    server.script = lambda seen: web.Response(status=status) if int(seen.body["query"][9:]) < 20 else answer(seen)
    app(100)
    ended = project.run("--set", "compare.gates={regression: false, min_score: {exact: 0.9}}", exit=3)
    summary = ended.run["criteria"]["exact"]
    assert (ended.run["status"], ended.counts("exact")) == ("incomplete", (80, 0, 20, 0))
    assert (summary["mean"], summary["at_least"], summary["at_most"]) == (1, 0.8, 1)
    assert ended.json["gates"][0]["outcome"] == "undecided"


def test_a_path_that_finds_nothing_stops_the_run_and_shows_the_reply(project, server, app):
    app(200, outputs={"response": "reply"})
    assert 'nothing at reply: {"answer":' in project.run(exit=3).run["stopped"]
    assert len(server.seen) <= 10


def test_a_redirect_is_not_followed(project, server, app):
    server.script = lambda seen: web.Response(status=307, headers={"Location": "/elsewhere"})
    app(1)
    project.run(exit=3)
    assert [seen.path for seen in server.seen] == ["/ask"]


def test_half_a_surrogate_pair_in_a_reply_loses_nothing_else(project, server, app):
    server.script = lambda seen: web.Response(text='{"answer": "a\\ud83db\\u0000"}')
    app(1)
    project.run()
    assert project.case("c0")["outputs"] == {"response": "a?b\0"}


def test_one_mistyped_path_among_several_is_an_error_and_not_a_score(project, app):
    app(2, outputs={"response": "anwser", "other": "answer"})
    assert project.run(exit=3).counts("exact") == (0, 0, 2, 0)


@pytest.mark.parametrize(
    ("options", "cause"), [({"method": "GET"}, "the same request"), ({"body": "{{ query.a.b }}"}, "cannot be filled")]
)
def test_a_request_that_cannot_work_is_a_config_error(project, app, options, cause):
    app(2, **options)
    assert cause in project.refused()


def test_a_model_gets_the_history_before_the_prompt(project, server, judged):
    judged([{"query": "And Busan?", "expected_response": "x", "history": '[{"role": "assistant", "content": "Hi"}]'}])
    project.run("--set", "map.input=[query, history]")
    assert [message["content"] for message in server.asked[0].body["messages"]] == ["Hi", "And Busan?"]


def test_a_header_may_name_an_input_that_cannot_add_another_header(project, server, app):
    cases = [{"query": query, "expected_response": query} for query in ("kim {{7*7}}", "a\r\nX-Admin: 1")]
    app(cases, headers={"X-User": "{{ query }}", "X-Fixed": "a{#b"})
    assert project.run(exit=3).counts("exact") == (1, 0, 1, 0)
    assert [(seen.headers["X-User"], seen.headers["X-Fixed"]) for seen in server.seen] == [("kim {{7*7}}", "a{#b")]
    assert "X-User cannot carry" in project.case("c1")["results"]["exact"]["reason"]


@pytest.mark.parametrize(
    ("headers", "cause"),
    [({"Host": "{{ query }}"}, "cannot fill Host"), ({"X": "{{ expected_response }}"}, "is a reference key")],
)
def test_a_header_cannot_route_the_request_or_leak_the_reference(project, app, headers, cause):
    app(1, headers=headers)
    assert cause in project.refused()
