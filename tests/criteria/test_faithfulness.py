import json
import re

import pytest

from benchwright.conversation import ToolCall
from benchwright.criteria.matching.sources import Sources

CONTEXT = ["정기예금 금리는 연 3.5%입니다.", "중도 해지 수수료는 없습니다."]


def judge(seen):
    """A response is claims joined by ";", and a claim is "verdict:quote"."""
    if response := re.search(r"<response-\w+>\n(.*)\n</", seen.prompt):
        return {"claims": [claim for claim in response[1].split(";") if ":" in claim]}
    claims = re.findall(r"^(\d+)\. (\w+):(.*)$", seen.prompt, re.MULTILINE)
    verdicts = [{"claim": int(n), "quote": quote, "verdict": verdict} for n, verdict, quote in reversed(claims)]
    return {"verdicts": [verdict for verdict in verdicts if verdict["verdict"] != "forgotten"]}


@pytest.fixture
def write(project, server):
    server.script = judge

    def write(rows, **sections):
        project.cases(len(rows))
        project.write("out.jsonl", "\n".join(json.dumps({"id": f"c{n}"} | row) for n, row in enumerate(rows)))
        target = {"type": "recorded", "path": "out.jsonl", "outputs": {name: name for name in rows[0]}}
        models = {"judge": {"model": "judge", "base_url": f"{server.url}/v1"}}
        project.config(
            {"app": target}, {"grounded": {"type": "faithfulness", "model": "judge"}}, models=models, **sections
        )

    return write


def test_the_score_is_the_share_of_claims_whose_quote_is_really_there(project, server, write):
    response = "supported:금리는 연 3.5%;supported:금리는 연 5%;contradicted:수수료는 없습니다;unsupported:"
    write([{"response": response, "retrieved_context": CONTEXT}])
    assert project.run().run["criteria"]["grounded"]["mean"] == 0.25
    result = project.case("c0")["results"]["grounded"]
    verdicts = ["supported", "quote_not_found", "contradicted", "unsupported"]
    assert [claim["verdict"] for claim in result["details"]["claims"]] == verdicts
    assert result["reason"].startswith('The sources support 1 of 4 claims. Contradicted: "contradicted:수수료는')
    assert [CONTEXT[0] in seen.prompt for seen in server.seen] == [False, True]


def test_nothing_checked_is_never_a_perfect_score(project, server, write):
    rows = [
        {"response": "I do not know", "retrieved_context": CONTEXT},
        {"response": "supported:연 3.5%;forgotten:", "retrieved_context": CONTEXT},
        {"response": "supported:연 3.5%", "retrieved_context": []},
    ]
    write(rows)
    project.run(exit=3)
    assert [(row["status"], row["score"]) for row in project.results()] == [
        ("skipped", None),
        ("error", None),
        ("scored", 0),
    ]
    assert len(server.seen) == 1 + (1 + 3) + 1


def test_a_version_that_stops_answering_regresses(project, write):
    write([{"response": f"supported:연 3.5%;{n}", "retrieved_context": CONTEXT} for n in range(8)])
    project.run()
    write([{"response": "I do not know", "retrieved_context": CONTEXT}] * 8, compare={"baseline": "previous"})
    assert project.run(exit=1).comparison["verdict"] == "regressed"


def test_tool_results_support_a_claim_and_the_targets_own_arguments_do_not(project, write):
    call = {"id": "1", "function": {"name": "rate", "arguments": '{"product": "special deposit"}'}}
    messages = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": '{"rate":3.5}'},
    ]
    write([{"response": 'supported:"rate": 3.5;supported:special deposit', "messages": messages}])
    assert project.run().run["criteria"]["grounded"]["mean"] == 0.5


def test_calls_without_their_results_are_an_error_and_a_result_needs_no_id(project, write):
    calling = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "rate", "arguments": "{}"}}]}
    conversations = [[calling], [calling, {"role": "tool", "content": "연 3.5%"}]]
    write([{"response": "supported:연 3.5%", "messages": messages} for messages in conversations])
    project.run(exit=3)
    assert [(row["status"], row["score"]) for row in project.results()] == [("error", None), ("scored", 1)]


def test_a_target_with_no_sources_is_refused_beforehand(project, server, write):
    write([{"response": "supported:a"}])
    assert 'reads the output "retrieved_context"' in project.refused()
    assert server.seen == []


@pytest.mark.parametrize(
    ("quote", "held"),
    [
        ("traffic  grew\n35%", True),
        ("Traffic grew … to 12,000 “visits”.", True),
        ("\u1100\u1173\u11b7\u1105\u1175", True),
        ('said "yes"\ntwice', True),
        ("35%", True),
        ("5%", False),
        ("to 12", False),
        ("a", False),
        ("…", False),
        ("", False),
        ("visits. 금리", False),
        ("Traffic grew … in June", False),
    ],
)
def test_a_quote_is_found_whatever_its_spacing_but_not_inside_another_number(quote, held):
    calls = [ToolCall("ask", {}, json.dumps({"text": 'said "yes"\ntwice'}))]
    assert Sources(['Traffic grew 35% to 12,000 "visits".', {"id": 7, "text": "금리는"}], calls).hold(quote) is held
