import base64

import pyarrow.parquet as pq
import pytest
from aiohttp import web
from scripted_server import refusal

SECRETS = {
    "variable": "sk-from-variable-111",
    "written": "sk-written-222",
    "set": "sk-from-set-333",
    "header": "in/header+444",
    "query": "in-query-555",
    "password": "in-address-666",
    "ambient": "sk-ambient-777",
}


def everything_in(folder):
    for file in (file for file in folder.rglob("*") if file.is_file() and "ui" not in file.parts):
        yield file.read_bytes().decode("latin-1")
        if file.suffix == ".parquet":
            yield f"{pq.read_table(file).to_pylist()} {pq.read_metadata(file).metadata}"


@pytest.mark.usefixtures("quick_retries")
def test_no_secret_is_stored_or_shown_even_when_servers_echo_it(project, server, prefect_server, prefect_api):
    def echo(seen):
        heard = f"{seen.headers} {seen.path}"
        if seen.path.startswith("/ask"):
            return web.Response(text=heard, status=500 if seen.body["query"].endswith("0") else 200)
        if seen.is_judge:
            return {"reason": heard, "verdict": "incorrect"}
        return refusal(500, heard) if seen.prompt.endswith("0") else heard

    server.script = echo
    project.setenv(VLLM=SECRETS["variable"], TENANT=SECRETS["header"], PGPASSWORD=SECRETS["ambient"])
    project.cases(2)
    project.write(
        "agent.py", "import os\ndef answer(i):\n    print(k := os.environ['PGPASSWORD'])\n    raise OSError(k)"
    )
    keys = {"a": "${VLLM}", "b": SECRETS["written"], "judge": "replaced"}
    targets = {name: {"type": "model", "model": name} for name in "ab"} | {
        "query": {"type": "http", "url": f"{server.url}/ask?api_key={SECRETS['query']}", "headers": {"X": "${TENANT}"}},
        "login": {"type": "http", "url": server.url.replace("//", f"//me:{SECRETS['password']}@") + "/ask"},
        "agent": {"type": "python", "function": "agent.py:answer"},
    }
    models = {name: {"model": name, "base_url": server.url, "api_key": key} for name, key in keys.items()}
    project.config(
        targets, {"correct": {"type": "golden_answer", "model": "judge"}}, models=models, compare={"baseline": "a"}
    )

    ended = project.run("--set", f"models.judge.api_key={SECRETS['set']}", exit=3)
    assert server.judged[0].headers["Authorization"] == f"Bearer {SECRETS['set']}"
    shown = [ended.out, ended.err, str(prefect_api.artifacts(ended.json["url"]))]
    for run in ended.json["runs"]:
        shown += [
            str(project.results(run["id"])),
            *(project.cli("show", run["id"], "--case", c).out for c in ("c0", "c1")),
        ]
    prefect_api.settled_task_runs(ended.json["url"], 16)
    everything = "\n".join([*shown, *everything_in(project.workspace), *everything_in(prefect_server.home.path)])
    assert [name for name, secret in SECRETS.items() if secret in everything] == []
    assert base64.b64encode(f"me:{SECRETS['password']}".encode()).decode() not in everything
    assert ended.run["config"]["models"]["a"]["api_key"] == "${VLLM}"


def test_a_criterion_sees_a_leaked_key_that_the_store_does_not(project, server, judged):
    server.script = lambda seen: None if seen.is_judge else seen.headers["Authorization"]
    judged(1, app={"api_key": SECRETS["written"]})
    ended = project.run("--set", "evaluate.criteria.leaks={type: regex, pattern: sk-}")
    assert ended.run["criteria"]["leaks"]["mean"] == 1
    assert project.case("c0")["outputs"]["response"] == "Bearer [hidden secret]"
    again = project.run(
        "--outputs-from", "latest", "--set", "evaluate.criteria.leaks={type: regex, pattern: sk-}", exit=3
    )
    assert again.counts("leaks") == (0, 0, 1, 0)


def test_a_stand_in_key_does_not_mangle_outputs(project, judged):
    project.setenv(SORT_KEY="created_at")
    judged([{"query": "Sort ollama by created_at", "expected_response": "x"}], app={"api_key": "ollama"})
    project.run()
    assert project.case("c0")["outputs"]["response"] == "Sort ollama by created_at"


def test_a_config_error_does_not_quote_a_secret(project):
    project.write("demo.yaml", f"name: demo\nmodels:\n  m: {{api_key: {SECRETS['written']}, model: [}}\n")
    assert SECRETS["written"] not in project.refused()
