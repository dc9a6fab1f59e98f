"""Failures and limits, through both transports."""

import asyncio
import socket
from itertools import pairwise

import pytest
from aiohttp import web
from scripted_server import completion, refusal

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def ask(project, model):
    def ask(cases, *arguments, exit=0, budget=None, **options):
        project.cases(cases)
        targets = {"app": {"type": "model", "model": "app"}}
        project.config(targets, models={"app": model("app", **options)}, budget=budget)
        return project.run(*arguments, exit=exit)

    return ask


def test_only_the_written_params_are_sent_and_usage_is_priced(ask, server):
    ended = ask(3, params={"max_tokens": 50}, price={"input": 2, "output": 10})
    assert server.seen[0].body.keys() == {"model", "messages", "max_tokens"}
    usage = ended.json["usage"]
    assert (usage["calls"], usage["tokens"]) == (3, 90)
    assert usage["usd"] == pytest.approx(3 * (20 * 2 + 10 * 10) / 1e6)


def test_an_unknown_price_is_null_and_a_dollar_budget_asks_for_it(ask, server):
    assert "budget.usd needs this model's price" in ask(1, budget={"usd": 1}, exit=2).err
    assert not server.seen
    assert ask(1).json["usage"]["usd"] is None


def test_concurrency_is_reached_and_never_exceeded(ask, server):
    server.delay = 0.15
    ask(40, concurrency=7)
    assert server.most_in_flight == 7


@pytest.mark.parametrize(
    "fault", [lambda: refusal(500), lambda: ConnectionResetError, lambda: web.Response(text="<html>")]
)
def test_a_passing_fault_is_retried_and_each_try_is_traced(ask, server, project, fault):
    server.script = lambda seen: fault() if seen.tries <= 2 else None
    assert ask(2).run["criteria"]["exact"]["mean"] == 1
    assert len(server.seen) == 6
    assert ["error" in span for span in project.case("c0")["trace"]] == [True, True, False]


def test_retries_do_not_stack(ask, server):
    server.script = lambda seen: refusal(500) if seen.prompt == "question 0" else None
    assert ask(3, retries=2, exit=3).counts("exact") == (2, 0, 1, 0)
    assert len(server.seen) == 2 + 3


def test_a_request_that_hangs_times_out(ask, server, project):
    server.script = lambda seen: asyncio.sleep(60) if seen.prompt == "question 1" else None
    assert ask(2, timeout=2, retries=0, exit=3).counts("exact") == (1, 0, 1, 0)
    assert "No reply within 2 s" in project.results()[1]["reason"]


def test_throttling_uses_up_no_retries_and_retry_after_is_kept(ask, server):
    server.script = lambda seen: refusal(429, Retry_After=1) if seen.time - server.seen[0].time < 1.5 else None
    ended = ask(20, retries=0)
    assert ended.counts("exact") == (20, 0, 0, 0)
    assert ended.json["usage"]["calls"] == 20
    again = [seen.time for seen in server.seen if seen.raw == server.seen[0].raw]
    assert all(later - earlier >= 0.99 for earlier, later in pairwise(again))
    assert len(again) > 1


@pytest.mark.parametrize(
    ("status", "message", "code"),
    [
        (401, "Incorrect API key provided.", "invalid_api_key"),
        (404, "The model app does not exist.", "model_not_found"),
        (400, "Unsupported parameter: temperature.", "unsupported_parameter"),
        (400, "max_tokens is too large: 99999.", None),
        (429, "You exceeded your current quota, please check your plan.", None),
        (429, "You exceeded your current quota.", "insufficient_quota"),
    ],
)
def test_a_hopeless_run_stops_within_a_few_calls(ask, server, status, message, code):
    server.script = lambda seen: refusal(status, message, code)
    ended = ask(300, concurrency=64, exit=3)
    assert len(server.seen) <= 10
    assert message in ended.run["stopped"]
    assert ended.counts("exact") == (0, 0, 300, 0)


def test_a_prompt_that_is_too_long_fails_that_case_alone(ask, server):
    too_long = "This model's maximum context length is 8192 tokens."
    server.script = lambda seen: refusal(400, too_long) if int(seen.prompt.split()[1]) < 12 else None
    ended = ask(20, exit=3)
    assert (ended.counts("exact"), ended.run["stopped"], len(server.seen)) == ((8, 0, 12, 0), None, 20)


def test_a_budget_of_calls_is_never_exceeded_and_resume_goes_on(ask, server):
    stopped = ask(30, budget={"calls": 12}, exit=3)
    assert (len(server.seen), stopped.counts("exact")) == (12, (12, 0, 18, 0))
    assert "budget.calls" in stopped.run["stopped"]
    assert ask(30, "--resume", budget={"calls": 18}).counts("exact") == (30, 0, 0, 0)
    assert len(server.seen) == 30


def test_calls_in_flight_cannot_overrun_a_dollar_budget(ask, server):
    server.script = lambda seen: completion(seen.prompt, tokens=(1000, 1000))
    ended = ask(50, budget={"usd": 0.0105}, price={"input": 1, "output": 1}, concurrency=32, exit=3)
    assert (len(server.seen), ended.json["usage"]["usd"]) == (5, pytest.approx(0.01))


def test_requests_per_minute_spaces_the_requests(project, server, judged):
    judged(8, app={"requests_per_minute": 600})
    project.run()
    assert server.asked[-1].time - server.asked[0].time >= 0.6


def test_tokens_per_minute_counts_what_replies_really_used(project, server, judged):
    server.script = lambda seen: None if seen.is_judge else completion("x", tokens=(100, 1900))
    judged(5, app={"tokens_per_minute": 600_000, "concurrency": 1})
    project.run()
    assert server.asked[-1].time - server.asked[0].time >= 0.7


def test_a_server_that_is_down_stops_the_run(project, judged):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        judged(500, app={"base_url": f"http://127.0.0.1:{closed.getsockname()[1]}"})
        ended = project.run(exit=3)
    assert "The connection failed" in ended.run["stopped"]
    assert ended.json["usage"]["calls"] < 250


def test_a_wait_of_hours_ends_the_run_instead(project, server, judged):
    server.script = lambda seen: refusal(429, "Daily limit.", Retry_After=7200)
    judged(3)
    assert "Daily limit." in project.run(exit=3).run["stopped"]


def test_litellm_prices_a_model_that_it_knows(project, server):
    project.setenv(OPENAI_BASE_URL=f"{server.url}/v1", OPENAI_API_KEY="sk-made-up-for-tests")
    server.script = lambda seen: completion(seen.prompt, model="gpt-4o-mini", tokens=(1000, 1000))
    project.cases(1)
    project.config({"app": {"type": "model", "model": "m"}}, models={"m": {"model": "openai/gpt-4o-mini"}})
    assert project.run().json["usage"]["usd"] == pytest.approx((0.15 + 0.60) / 1000)


def test_check_counts_the_calls_and_sends_none(project, server, judged):
    rows = [{"query": "a", "expected_response": "b"}, {"query": "c", "expected_response": ""}]
    judged(rows, evaluate={"repetitions": 3}, budget={"calls": 5})
    found = project.cli("check", "demo.yaml", "--json").json
    assert [(step["step"], step["calls"]) for step in found["estimate"]["steps"]] == [("target", 6), ("correct", 3)]
    assert "budget.calls" in found["warnings"][-1]
    assert not server.seen
    assert not project.workspace.exists()
