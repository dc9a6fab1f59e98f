"""Sample first, then the full set."""

import os
import pty
import subprocess
import sys

import pytest
from project import wait_for
from scripted_server import refusal
from writer import asks_for, material, rows, write

ANSWERS = {"name": "answers", "tool": "generator", "template": "expected_response", "target": "expected_response"}
MORE = {"name": "more", "tool": "augmenter", "instruction": "Deposits.", "rows": 40}


@pytest.fixture(autouse=True)
def cases(project):
    project.cases([{"query": f"question {n}", "expected_response": ""} for n in range(20)])


def sample(project, step, *arguments):
    ended = project.cli("sample", "demo.yaml", step, "--json", *arguments)
    assert ended.exit == 0, ended.err
    return ended.json


@pytest.mark.parametrize(
    "step", [ANSWERS, MORE, MORE | {"rows": None, "per_case": 2}], ids=["cells", "rows", "versions"]
)
def test_a_sample_changes_nothing_and_is_what_the_full_run_stores(project, steps, server, prefect_api, step):
    steps(step)
    sampled = sample(project, step["name"])
    rows = sampled["draft"]["sample"]
    assert len(rows) == len(prefect_api.artifacts(sampled["url"])[f"demo-sample-{step['name']}"]) == 15
    assert not (project.path / "demo.lock.jsonl").exists()
    assert project.cli("versions", "demo.yaml", "--json").json["versions"] == []
    assert sample(project, step["name"])["usage"]["calls"] == 0
    built = project.build().rows
    assert all(built[row["case_id"]].items() >= row["after"].items() for row in rows)
    assert max(seen.tries for seen in server.seen) == 1


def is_stored(sampled, built):
    return all(built.rows[row["case_id"]].items() >= row["after"].items() for row in sampled["draft"]["sample"])


@pytest.mark.parametrize(
    "step", [ANSWERS, MORE, MORE | {"rows": None, "per_case": 1}], ids=["cells", "rows", "versions"]
)
def test_a_sample_that_took_several_tries_is_stored_too_and_from_any_endpoint(project, steps, server, step):
    def repeats_at_first(seen):
        repeats = asks_for(seen) == "rows" and seen.number % 2 and seen.number < earlier + 15
        return rows(seen, ["question 1"]) if repeats else write(seen)

    steps(step | {"rows": 5} if step is MORE else step | {"instruction": "An earlier draft."})
    project.build()
    steps(step)
    server.script, earlier = repeats_at_first, len(server.seen)
    sampled = sample(project, step["name"])
    assert is_stored(sampled, project.build("--set", f"models.writer.base_url={server.url}/v1"))


def test_earlier_steps_are_tried_on_the_very_cases_that_the_sample_reads(project, steps, server):
    proofread = {"name": "proofread", "tool": "modifier", "template": "proofreading", "target": "query"}
    steps(proofread, ANSWERS | {"fill": ["c18", "c19"]}, MORE | {"examples": 17, "rows": 5})
    answers = sample(project, "answers")
    assert len(server.seen) == 2 + 2
    more, built = sample(project, "more"), project.build()
    assert (is_stored(answers, built), is_stored(more, built), len(server.seen)) == (True, True, 20 + 2 + 2)


def test_a_sample_gets_the_new_rows_that_alone_need_it(project, steps):
    project.cases(20)
    steps(MORE, ANSWERS)
    assert [row["case_id"] for row in sample(project, "answers")["draft"]["sample"]] == [
        f"more-{n}" for n in range(1, 16)
    ]


@pytest.mark.parametrize("status", [401, 400])
def test_a_sample_is_incomplete_if_an_earlier_step_fails(project, steps, server, status):
    server.script = lambda seen: refusal(status, "context length" * (status == 400))
    steps(ANSWERS, validators=[{"name": "fit", "template": "relevance"}])
    ended = project.cli("sample", "demo.yaml", "fit", "--approve", "--json")
    assert (ended.exit, (project.path / "demo.lock.jsonl").exists()) == (3, False)
    assert ended.json["draft"] is None or ended.json["draft"]["options"]["template"] == "relevance"
    assert ended.json["build"]["steps"][0]["step"] == "answers"


def test_a_new_sample_sees_changed_examples(project, steps, server):
    steps(MORE | {"examples": ["c1", "c2"]})
    sample(project, "more")
    project.edit("--set", "c1", "query", "mended")
    assert "Three or more" in sample(project, "more")["warnings"][0]
    assert "mended" in material(server.seen[-1])["examples"]


def test_check_leaves_out_the_rows_of_a_sample(project, steps):
    steps(MORE)
    sample(project, "more")
    (estimate,) = project.cli("check", "demo.yaml", "--json").json["estimate"]["steps"]
    assert (estimate["calls"], estimate["cached"], project.build().json["usage"]["calls"]) == (5, 4, 5)


def test_nobody_is_asked_to_approve_a_sample_that_failed_whole(project, steps, server):
    server.script = lambda seen: refusal(400, "context length")
    steps(ANSWERS | {"approval": True})
    assert "context length" in project.build(exit=3).steps["answers"]["failed"][0]["reason"]


def test_fewer_rows_give_a_smaller_sample(project, steps):
    steps(MORE | {"rows": 4})
    assert len(sample(project, "more")["draft"]["sample"]) == 4


def test_a_sample_tries_the_earlier_steps_that_it_reads_and_no_others(project, steps, server):
    other = {"name": "other", "tool": "generator", "instruction": "x", "sources": ["query"], "target": "hint"}
    steps(ANSWERS, other, validators=[{"name": "fit", "template": "relevance"}])
    rows = sample(project, "fit")["draft"]["sample"]
    assert (len(rows), rows[0]["after"]["fit_score"], len(server.seen)) == (15, "5", 30)


def test_drafts_are_numbered_compared_and_restored_with_the_configs_comments(project, steps, server):
    text = f"""\
name: demo  # the name
models:
  writer: {{model: writer, base_url: "{server.url}"}}
ingest:
  - cases.csv
map: {{id: id, input: [query], reference: {{hint: null}}}}
generate:
  # first the answers
  - name: answers
    tool: generator
    PROMPT
    sources: [query]
    target: hint  # a new one
    model: writer

# the end
"""
    project.write("demo.yaml", text.replace("PROMPT", "instruction: 짧게 답하세요."))
    assert sample(project, "answers")["draft"]["number"] == 1
    project.write("demo.yaml", text.replace("PROMPT", "template: expected_response"))
    assert sample(project, "answers")["draft"]["number"] == 2
    assert sample(project, "answers", "--set", "models.writer.model=larger")["draft"]["number"] == 3

    both = project.cli("drafts", "demo.yaml", "answers", "1", "2").out
    assert all(part in both for part in ("Draft 1", "Draft 2", "짧게 답하세요.", "question 14 #"))
    drafts = project.cli("drafts", "demo.yaml", "answers", "--restore", "1", "--json").json["drafts"]
    assert [draft["current"] for draft in drafts] == [True, False, False]
    assert [draft["options"]["model is"] for draft in drafts] == ["writer", "writer", "larger"]
    restored = (project.path / "demo.yaml").read_text().splitlines()
    assert sorted(restored) == sorted(text.replace("PROMPT", "instruction: 짧게 답하세요.").splitlines())


def test_without_a_terminal_it_exits_4_and_an_approval_holds_until_the_draft_changes(project, steps, server):
    steps(ANSWERS | {"approval": True})
    ended = project.cli("build", "demo.yaml")
    assert (ended.exit, len(server.seen)) == (4, 15)
    assert "benchwright drafts demo.yaml answers --approve" in ended.out
    assert project.cli("drafts", "demo.yaml", "answers", "--approve").exit == 0
    assert project.build().json["usage"]["calls"] == 5
    project.cases([{"query": f"question {n}", "expected_response": ""} for n in range(22)])
    project.build()
    steps(ANSWERS | {"approval": True, "instruction": "Shorter."})
    project.build(exit=4)
    sample(project, "answers", "--approve")
    project.build()


@pytest.mark.parametrize(("typed", "exit", "calls"), [(b"y\n", 0, 20), (b"n\n", 4, 15)])
def test_at_a_terminal_it_asks(project, steps, server, typed, exit, calls):
    steps(ANSWERS | {"approval": True})
    ours, theirs = pty.openpty()
    process = project.start("build", "demo.yaml", stdin=theirs, stderr=theirs)
    os.close(theirs)
    with os.fdopen(ours, "r+b", buffering=0) as terminal:
        shown = b""
        while b"[y/N]" not in shown:
            shown += terminal.read(4096)
        assert b"question 14" in shown
        terminal.write(typed)
        assert (process.wait(60), len(server.seen)) == (exit, calls)


def test_a_deployments_run_pauses_until_it_is_approved_in_the_prefect_ui(
    project, steps, server, prefect_server, prefect_api, page
):
    steps(ANSWERS | {"approval": True})
    serving = """
import asyncio
from prefect.deployments import arun_deployment
from prefect.runner import Runner
from prefect.types.entrypoint import EntrypointType
from benchwright.flows.pipeline import build

async def main():
    runner = Runner()
    deployment = await runner.aadd_flow(build, "demo", entrypoint_type=EntrypointType.MODULE_PATH)
    run = await arun_deployment(deployment, parameters={"config": "demo.yaml"}, timeout=0)
    print(run.id, flush=True)
    await runner.start(run_once=True)

asyncio.run(main())
"""
    project.started.append(
        runner := subprocess.Popen([sys.executable, "-c", serving], stdout=subprocess.PIPE, text=True)
    )
    link = f"{prefect_server.url}/runs/flow-run/{runner.stdout.readline().strip()}"
    wait_for(lambda: prefect_api.flow_run(link)["state_type"] == "PAUSED")
    assert (len(server.seen), len(prefect_api.artifacts(link)["demo-sample-answers"])) == (15, 15)

    page.goto(link)
    page.locator("input[type=password]").fill(prefect_server.password)
    page.keyboard.press("Enter")
    page.locator("main button[aria-haspopup=menu]").first.click()
    page.get_by_role("menuitem", name="Resume").click()
    form = page.get_by_role("dialog")
    form.get_by_role("switch").click()
    form.get_by_role("textbox").fill("QA")
    form.get_by_role("button", name="Resume").click()

    wait_for(lambda: prefect_api.flow_run(link)["state_type"] == "COMPLETED")
    assert (len(server.seen), project.process("build", "demo.yaml", "--frozen").exit) == (20, 0)
    assert '"by":"QA"' in (project.path / "demo.lock.jsonl").read_text()
