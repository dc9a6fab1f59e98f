"""A team's server: PostgreSQL, files at a URL, and a pool whose workers share nothing else but the git repository."""

import asyncio
import json
import subprocess
import sys
from datetime import UTC, datetime
from uuid import uuid4

import fsspec
import pytest
from database_servers import execute, postgres
from project import Ended, wait_for
from repositories import AUTHOR, DEPLOYMENTS, ECHO, Repository, calling, cases, config
from scripted_server import ScriptedServer
from serving import BENCHWRIGHT, kill_family, served

pytestmark = pytest.mark.xdist_group("many-machines")

PREFECT = (sys.executable, "-m", "prefect")
POOL = "benchwright"


def every_third_is_wrong(seen):
    return seen.prompt if int(seen.prompt.split()[1]) % 3 else "No idea."


@pytest.fixture(scope="module")
def database():
    with postgres() as url:
        yield url


@pytest.fixture(scope="module")
def model():
    with ScriptedServer() as model:
        yield model


@pytest.fixture(scope="module")
def repository(tmp_path_factory, model):
    repository = Repository(tmp_path_factory.mktemp("team"))
    large = calling("large", model, options={"concurrency": 8}, shards=2, budget={"calls": 400})
    repository.commit({"cases.csv": cases(120), "large.yaml": large})
    repository.push()
    return repository


@pytest.fixture(scope="module")
def service(prefect_server, repository, database):
    store = {"BENCHWRIGHT_STORE": database, "BENCHWRIGHT_FILES": f"file://{repository.path.parent}/files"}
    with served(repository.path, "--pool", POOL, "--repository", repository.origin, own_server=False, **store) as one:
        yield one


@pytest.fixture(scope="module")
def workers(service, tmp_path_factory):
    """Each takes one flow run at a time."""
    started = []
    for folder in map(tmp_path_factory.mktemp, ["worker"] * 2):
        own = {"PREFECT_HOME": str(folder), "PREFECT_WORKER_QUERY_SECONDS": "0.5"}
        command = [*PREFECT, "worker", "start", "--pool", POOL, "--limit", "1", "--name", folder.name]
        with (folder / "log").open("w") as log:
            started.append(subprocess.Popen(command, cwd=folder, env=service.environment | own, stdout=log, stderr=log))
    yield started
    for worker in started:
        kill_family(worker)


def results(service, run):
    file = service.path.parent / f"{run}.jsonl"
    assert service.cli("export", run, "--to", file).exit == 0
    return [json.loads(line) | {"trace_id": None} for line in file.read_text().splitlines()]


def test_prefect_yaml_deploys_to_a_pool_and_its_trigger_evaluates_a_commit(service, repository, workers, database):
    before = repository.git("rev-parse", "HEAD")
    files = {"configs/quickstart.yaml": config("quickstart"), "configs/app.py": ECHO, "configs/cases.csv": cases(5)}
    teammate = Repository(repository.path.parent, "teammate")
    commit = teammate.commit(files | {"deployments/prefect.yaml": (DEPLOYMENTS / "prefect.yaml").read_text()})
    teammate.push()
    deploy = [*PREFECT, "--no-prompt", "deploy", "--all", "--prefect-file", "deployments/prefect.yaml"]
    environment = service.environment | {"BENCHWRIGHT_REPOSITORY": str(repository.origin)}
    done = subprocess.run(deploy, cwd=teammate.path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [one["schedule"]["cron"] for one in service.deployment("quickstart")["schedules"]] == ["0 3 * * *"]

    event = {
        "id": str(uuid4()),
        "occurred": datetime.now(UTC).isoformat(),
        "event": "git.pushed",
        "resource": {"prefect.resource.id": "git.branch.main"},
        "payload": {"commit": commit, "before": before, "pusher": "pusher"},
    }
    service.client.post("/events", json=[event]).raise_for_status()
    asked = service.start("quickstart", limit=2, asked_by="tester")
    (triggered,) = wait_for(lambda: service.flow_runs("push"), every=0.25)
    for flow_run in (service.ended(triggered["id"]), service.ended(asked)):
        assert flow_run["state_type"] == "COMPLETED", flow_run["state"]["message"]
    runs = service.cli("runs", "--json").json["runs"]
    assert sorted((run["pipeline"], run["user"], run["cases"], run["commit"], run["author"]) for run in runs) == [
        ("quickstart", "pusher", 5, commit, AUTHOR),
        ("quickstart", "tester", 2, commit, AUTHOR),
    ]


def test_shards_keep_the_limit_survive_a_killed_worker_and_equal_one_process(service, workers, model, database):
    def calls_of_the_slower_shard():
        return min(sum(int(seen.prompt.split()[1]) // 60 == half for seen in model.seen) for half in (0, 1))

    async def slow_until_both_have_their_share(seen):
        await asyncio.sleep(0.05 if workers[0].poll() else 0.4 if calls_of_the_slower_shard() else 3)
        return every_third_is_wrong(seen)

    model.script = slow_until_both_have_their_share
    command = [*BENCHWRIGHT, "run", "large.yaml", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=service.path, env=service.environment, **pipes) as process:
        try:
            wait_for(lambda: calls_of_the_slower_shard() >= 12, 180, every=0.1)
            kill_family(workers[0])
            out, err = process.communicate(timeout=180)
        finally:
            kill_family(process)
    sharded = Ended(process.returncode, out, err)
    assert (sharded.exit, sharded.json["warnings"]) == (0, []), err
    assert (sharded.counts("exact"), model.most_in_flight) == ((120, 0, 0, 0), 8)
    assert len(model.seen) <= 120 + 8, "Only calls that were in flight, or not yet committed, are made again."
    shards = [one for one in service.flow_runs("run") if one["parameters"].get("shard")]
    assert sorted(service.ended(one["id"])["state_type"] for one in shards) == ["COMPLETED", "COMPLETED", "CRASHED"]

    model.script = every_third_is_wrong
    alone = service.cli("run", "large.yaml", "--json", "--set", "shards=1")
    assert sharded.run["criteria"] == alone.run["criteria"]
    assert sharded.run["criteria"]["exact"]["mean"] == pytest.approx(2 / 3)
    assert results(service, sharded.run["id"]) == results(service, alone.run["id"])


def test_the_store_moves_to_postgresql_and_a_url_by_settings_alone(project, database, tmp_path_factory):
    execute(database, "CREATE DATABASE moved")
    project.setenv(BENCHWRIGHT_STORE=database.rpartition("/")[0] + "/moved", BENCHWRIGHT_FILES="memory://team")
    awkward = ["a\0b", "\ufdd00", "'; DROP TABLE runs; --", "100% 한글"]
    project.cases([{"query": "q" + str(n), "expected_response": "x"} for n in range(4)])
    project.write("app.py", f"def answer(inputs):\n    return {awkward!r}[int(inputs['query'][1])]\n")
    project.config({"app": {"type": "python", "function": "app.py:answer"}}, compare={})
    first = project.run(exit=4).run["id"]
    assert project.cli("approve", first).exit == 0

    project.setenv(BENCHWRIGHT_WORKSPACE=str(tmp_path_factory.mktemp("another") / "workspace"))
    assert project.run().comparison["baseline"] == first
    assert [project.case(f"c{n}", first)["outputs"]["response"] for n in range(4)] == awkward
    assert fsspec.filesystem("memory").exists(f"/team/runs/{first}.parquet")
    assert [file for file in project.path.rglob("*") if file.suffix in (".sqlite", ".parquet")] == []


def test_a_store_that_cannot_be_used_is_named_without_its_password(project, database):
    project.cases(1)
    project.config({"app": project.recorded("app", ["x"])})
    wrong = database.replace("made-up-4-tests", "wrong-made-up")
    for store, files, message in [
        (wrong, "", "needs BENCHWRIGHT_FILES too"),
        (wrong, "memory://team", "cannot open the store in postgresql://127.0.0.1"),
        ("mysql://root:wrong-made-up@127.0.0.1/x", "memory://team", "must be a URL such as postgresql://"),
        (database, "relative/folder", "must be a folder's whole path"),
        (database, "unknown://bucket", "BENCHWRIGHT_FILES cannot be used"),
        (database, f"{project.path}/cases.csv/files", "BENCHWRIGHT_FILES cannot be used"),
    ]:
        project.setenv(BENCHWRIGHT_STORE=store, BENCHWRIGHT_FILES=files)
        said = project.refused()
        assert (message in said, "made-up" in said) == (True, False), said
