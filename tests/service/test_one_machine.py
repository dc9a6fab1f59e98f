"""One served project, with its own Prefect server, for all of these tests.

A cron schedule and a lease each take a minute, and Prefect allows no shorter. So both are set going before the first
test, and the last tests see what came of them.
"""

import asyncio
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import httpx
import psutil
import pytest
from prefect_api import PrefectApi
from project import wait_for
from repositories import AUTHOR, DEPLOYMENTS, ECHO, REGRESSED, Repository, calling, cases, config
from scripted_server import ScriptedServer
from serving import BENCHWRIGHT, kill_family, served

from benchwright.locks import is_locked
from benchwright.review.labelling import Verdict, give
from benchwright.review.queue import Place
from benchwright.server.home import Home
from benchwright.store.store import Store
from benchwright.workspace import Workspace

pytestmark = pytest.mark.xdist_group("one-machine")

GATED = {"compare": {"baseline": "approved"}}
SHOWS_ENVIRONMENT = """import os
def answer(inputs):
    return " ".join(["found:", *(name for name in os.environ if name.startswith("PREFECT_") or "PASSWORD" in name)])
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("served"))
    other = config("other", {"type": "python", "function": "other.py:answer"})
    repository.write({"many.csv": cases(100)})
    repository.commit({"other.py": SHOWS_ENVIRONMENT, "other.yaml": other})
    repository.commit({"cases.csv": cases(20), "app.py": ECHO, "faq.yaml": config("faq", **GATED)})
    repository.push()
    return repository


@pytest.fixture(scope="module")
def teammate(repository, service):
    """Another clone, whose pushes the hook reports."""
    hook = service.addresses["webhook"]
    shutil.copy(DEPLOYMENTS / "post-receive", repository.origin / "hooks")
    repository.git("-C", repository.origin, "config", "benchwright.url", hook["url"])
    repository.git("-C", repository.origin, "config", "benchwright.secretFile", hook["secret_file"])
    return Repository(repository.path.parent, "teammate")


@pytest.fixture(scope="module")
def service(repository):
    with served(repository.path, "--repository", repository.origin, BENCHWRIGHT_PASSWORD="made-up-4-tests") as service:
        yield service


@pytest.fixture(scope="module", autouse=True)
def killed(service, repository, tmp_path_factory):
    """The limit whose slots a run held when it was killed, in a workspace that nobody opens again."""
    with ScriptedServer() as model:
        model.delay = 600
        repository.write({".killed.yaml": calling("killed", model, options={"model": "killed", "concurrency": 3})})
        elsewhere = service.elsewhere | {"BENCHWRIGHT_WORKSPACE": str(tmp_path_factory.mktemp("elsewhere"))}
        process = subprocess.Popen([*BENCHWRIGHT, "run", ".killed.yaml"], cwd=service.path, env=elsewhere)
        try:
            wait_for(lambda: len(model.seen) == 3, 120)
        finally:
            kill_family(process)
    return slots_of(service, "killed")


@pytest.fixture(scope="module", autouse=True)
def baseline(service, repository):
    """The approved run of `faq`, which from now on is due in 15 to 75 seconds."""
    run = service.cli("run", "faq.yaml", "--json").run["id"]
    assert service.cli("approve", run).exit == 0
    due = datetime.now(ZoneInfo("Asia/Seoul")) + timedelta(seconds=75)
    schedule = {"cron": f"{due.minute} {due.hour} * * *", "timezone": "Asia/Seoul"}
    repository.write({"faq.yaml": config("faq", schedule=schedule, **GATED)})
    return run


def slots_of(service, model):
    limits = service.client.post("/v2/concurrency_limits/filter", json={}).json()
    (limit,) = [one for one in limits if re.fullmatch(f"benchwright-{model}-[0-9a-f]+", one["name"])]
    return limit


def pushed(service, teammate, files):
    commit = teammate.commit(files)
    return commit, service.ended(re.search(rf"Flow run (\S+) has {commit[:7]}", teammate.push())[1])


def test_a_run_started_in_the_ui_shows_its_progress_samples_and_results(service, repository, page):
    from playwright.sync_api import expect

    page.set_default_timeout(90_000)
    page.goto(f"{service.prefect}/deployments/deployment/{service.deployment('faq')['id']}/run")
    page.locator("input[type=password]").fill(service.password)
    page.keyboard.press("Enter")
    page.get_by_role("tab", name="str").first.click()
    page.get_by_role("tabpanel", name="str").get_by_role("textbox").fill("tester")
    page.get_by_role("button", name="Submit").click()

    (run,) = wait_for(lambda: repository.runs(user="tester"), 120, every=0.25)
    flow_run = service.ended(run.flow_run_id)
    assert (flow_run["state_type"], flow_run["name"][:11]) == ("COMPLETED", "faq-tester-")
    shown = {"progress-evaluate": "20 of 20 done.", "sample-outputs": "question 9", "results": "1.000"}
    for artifact, text in shown.items():
        page.goto(f"{service.prefect}/runs/flow-run/{run.flow_run_id}")
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text(f"faq-{artifact}").first.click()
        expect(page.get_by_text(text).first).to_be_visible(timeout=60_000)
    expect(page.get_by_role("cell", name="exact")).to_be_visible()


def test_the_form_has_typed_and_described_parameters(service):
    form = service.deployment("faq")["parameter_openapi_schema"]["properties"]
    assert {"target", "limit", "baseline", "sample_only", "asked_by"} <= form.keys()
    assert [name for name, field in form.items() if not field.get("description")] == []
    wrong = [{"limit": 0}, {"limit": "ten"}, {"target": "none"}, {"config": "../faq.yaml"}, {"commit": "--help"}]
    assert [service.ask("faq", **parameters).status_code for parameters in wrong] == [409] * 5


def test_parameters_stay_text_and_a_target_never_sees_the_password(service, repository):
    typed = "${HOME} {limit} {{ 7*7 }}"
    plain = service.start("other", asked_by=typed, limit=1)
    assert service.ended(plain)["name"].startswith("other-${HOME}-{limit}-{{-7*7-}}-20")
    (run,) = repository.runs(flow_run_id=plain)
    assert (run.user, run.cases) == (typed, 1)
    shown = service.cli("show", run.id, "--case", "c0", "--json").json
    assert shown["repetitions"][0]["outputs"] == {"response": "found:"}


def test_a_pushed_regression_fails_its_gate_and_emits_an_event(service, repository, teammate, baseline):
    commit, flow_run = pushed(service, teammate, {"app.py": REGRESSED})
    assert (flow_run["state_type"], flow_run["name"][:24]) == ("FAILED", f"push-main-{commit[:7]}-pusher")
    assert re.match("faq.yaml: .*Significantly worse", flow_run["state"]["message"])
    (run,) = repository.runs(commit=commit)
    assert (run.pipeline, run.author, run.user, run.baseline) == ("faq", AUTHOR, "pusher", baseline)
    assert (run.criteria["exact"].mean, (repository.path / "app.py").read_text()) == (0, ECHO)

    only = {"filter": {"event": {"name": ["benchwright.gate.failed"]}}}
    (event,) = wait_for(lambda: service.client.post("/events/filter", json=only).json()["events"], every=0.25)
    assert event["resource"]["prefect.resource.id"] == "benchwright.pipeline.faq"
    assert (event["payload"]["runs"][0]["commit"], event["payload"]["runs"][0]["author"]) == (commit, AUTHOR)
    assert "Significantly worse" in event["payload"]["reason"]


def test_a_push_that_touches_nothing_relevant_starts_no_run_and_a_repeat_starts_nothing(service, repository, teammate):
    before = teammate.git("rev-parse", "HEAD")
    commit, flow_run = pushed(service, teammate, {"notes.md": "Nothing that a config reads."})
    assert (flow_run["state_name"], repository.runs(commit=commit)) == ("Skipped", [])
    earlier, line = service.flow_runs("push"), f"{before} {commit} refs/heads/main\n"
    again = subprocess.run("hooks/post-receive", cwd=repository.origin, input=line, capture_output=True, text=True)
    assert flow_run["id"] in again.stdout
    assert len(service.flow_runs("push")) == len(earlier)


def test_two_runs_at_once_keep_to_a_models_concurrency_and_rate_together(service, repository):
    with ScriptedServer() as narrow, ScriptedServer() as slow:
        models = {
            "app": {"model": "narrow", "base_url": f"{narrow.url}/v1", "concurrency": 4},
            "judge": {"model": "judge", "base_url": f"{slow.url}/v1", "requests_per_minute": 1800},
        }
        for name in ("first", "second"):
            criteria = {"correct": {"type": "golden_answer", "model": "judge"}}
            target = {"type": "model", "model": "app", "prompt": name + " {{ query }}"}
            repository.write({f"{name}.yaml": config(name, target, criteria, ingest=["many.csv"], models=models)})

        def have_met():
            return len({seen.prompt.split()[0] for seen in narrow.seen}) == 2

        narrow.script = lambda seen: asyncio.sleep(0.02 if have_met() else 1)
        both = [service.start("first"), service.start("second")]
        assert [service.ended(one)["state_type"] for one in both] == ["COMPLETED"] * 2
    order = [seen.prompt.split()[0] for seen in narrow.seen]
    assert (len(order), narrow.most_in_flight) == (200, 4)
    assert order[:100] != [order[0]] * 100, "They ran side by side."
    # Over all the time since they met, and with 10 to spare, since a busy machine delivers requests in bunches.
    met = narrow.seen[max(order.index("first"), order.index("second"))].time
    since = [seen.time for seen in slow.seen if seen.time > met]
    assert len(slow.seen) == 200
    assert len(since) - 10 <= 30 * (since[-1] - met)
    assert (slots_of(service, "narrow")["limit"], slots_of(service, "narrow")["active_slots"]) == (4, 0)


def test_cancelling_stops_the_calls_and_leaves_the_run_resumable(service, repository, server):
    server.script = lambda seen: asyncio.sleep(600 if seen.number > 10 else 0)
    repository.write({"long.yaml": calling("long", server, options={"model": "long", "concurrency": 2})})
    started = service.start("long")
    wait_for(lambda: len(server.seen) == 12, 120)
    service.client.post(f"/flow_runs/{started}/set_state", json={"state": {"type": "CANCELLING"}}).raise_for_status()
    assert service.ended(started)["state_type"] == "CANCELLED"
    (run,) = wait_for(lambda: repository.runs(pipeline="long", status="incomplete"), every=0.25)
    assert (run.stopped, len(server.seen), slots_of(service, "long")["active_slots"]) == ("It was interrupted.", 12, 0)

    server.script = lambda seen: None
    assert service.ended(service.start("long", resume=True))["state_type"] == "COMPLETED"
    (resumed,) = repository.runs(pipeline="long")
    assert (resumed.id, resumed.criteria["exact"].scored, len(server.seen)) == (run.id, 20, 22)
    states = service.client.get("/flow_run_states/", params={"flow_run_id": started}).json()
    assert {state["type"] for state in states} == {"SCHEDULED", "PENDING", "RUNNING", "CANCELLING", "CANCELLED"}


def test_configs_that_are_added_broken_mended_and_removed_are_followed(service, repository):
    repository.write({"new.yaml": config("new", colour="red"), "twin.yaml": config("other")})
    wait_for(lambda: re.search(r"new.yaml is broken.\n.*colour", service.said))
    wait_for(lambda: "other.yaml has this name already" in service.said)
    assert service.deployment("new") is None

    repository.write({"new.yaml": config("new", schedule={"cron": "0 3 29 2 *"})})
    deployment = wait_for(lambda: service.deployment("new"), every=0.25)
    assert [one["schedule"]["cron"] for one in deployment["schedules"]] == ["0 3 29 2 *"]
    repository.write({"new.yaml": config("new")})
    wait_for(lambda: not service.deployment("new")["schedules"], every=0.25)

    (repository.path / "new.yaml").unlink()
    wait_for(lambda: not service.deployment("new"), every=0.25)
    assert (service.deployment("other")["parameters"], "Traceback" in service.said) == ({"config": "other.yaml"}, False)


def test_all_that_it_opens_is_on_loopback_and_wants_the_password_and_its_own_origin(service):
    server = Home(service.path / ".benchwright" / "server").read_address()[0]
    links = [link for pid in (service.process.pid, server) for link in psutil.Process(pid).net_connections()]
    listening = {f"http://{link.laddr.ip}:{link.laddr.port}" for link in links if link.status == "LISTEN"}
    # The third is Prefect's channel to the processes of its runs, which takes a token that is good for one use.
    assert (listening > {service.pages, service.prefect}, len(listening)) == (True, 3)
    assert {httpx.URL(url).host for url in listening} == {"127.0.0.1"}

    with httpx.Client(trust_env=False, follow_redirects=True) as client:
        login = {"Authorization": service.client.headers["Authorization"]}
        for url in (service.pages, f"{service.api_url}/admin/version"):
            tried = [
                login,
                {},
                {"Authorization": "Basic d3Jvbmc="},
                login | {"Origin": "http://127.0.0.1:1"},
                login | {"Host": "other.invalid"},
                login | {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
            ]
            assert [client.get(url, headers=one).status_code for one in tried] == [200, 401, 401, 403, 403, 403]
        hook = service.addresses["webhook"]["url"]
        assert (client.post(hook, json={}).status_code, client.get(hook).status_code) == (401, 401)


def test_requests_that_write_at_the_same_time_all_get_through(service):
    later = {"state": {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}}
    path = f"/deployments/{service.deployment('other')['id']}/create_flow_run"
    with ThreadPoolExecutor(3) as threads:
        replies = list(threads.map(lambda _: service.client.post(path, json=later), range(12)))
    assert [reply.status_code for reply in replies] == [201] * 12


def test_a_workspace_is_served_once(service):
    ended = service.cli("serve")
    assert (ended.exit, f"being served already, at {service.pages}" in ended.err) == (2, True)


def test_the_schedule_fires_and_compares_with_the_approved_baseline(service, repository, baseline):
    (run,) = wait_for(lambda: repository.runs(user="schedule"), 180, every=0.5)
    flow_run = service.ended(run.flow_run_id)
    assert (flow_run["state_type"], flow_run["auto_scheduled"]) == ("COMPLETED", True)
    assert flow_run["name"].startswith("faq-schedule-")
    assert [run.baseline for run in repository.runs(user="schedule")] == [baseline]
    artifacts = PrefectApi(service.client, service.prefect, service.password).artifacts(run.flow_run_id)
    assert "No clear change" in artifacts["faq-comparison"]


def test_a_label_given_later_reaches_the_flow_runs_artifacts(service, baseline):
    with closing(Store(Workspace(service.path, service.path / ".benchwright"))) as store:
        give(store, stored := store.open(baseline), [Verdict(Place("c0", 1, "exact"), 0)], "tester")

    def scores():
        its = {"key": {"any_": ["faq-results"]}, "flow_run_id": {"any_": [stored.run.flow_run_id]}}
        return [json.loads(one["data"])[0]["Score"] for one in service.find("artifacts", artifacts=its)]

    wait_for(lambda: len(scores()) > 1, every=0.25)
    assert set(scores()) == {"1.000", "0.950"}


def test_a_killed_runs_slots_come_back_by_themselves(service, killed):
    assert (killed["limit"], killed["active_slots"]) == (3, 3)
    wait_for(lambda: slots_of(service, "killed")["active_slots"] == 0, 90, every=0.5)


def test_stop_ends_it_all_and_leaves_a_run_resumable(service, repository, server):
    server.delay = 600
    repository.write({"last.yaml": calling("last", server)})
    service.start("last")
    wait_for(lambda: server.seen, 120)
    family = psutil.Process(service.process.pid).children(recursive=True)
    assert service.cli("stop", "--json").json == {"stopped": True}
    assert (service.process.wait(60), "Traceback" in service.said) == (0, False), service.said
    assert not is_locked(Home(service.path / ".benchwright" / "server").alive)
    wait_for(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in family))
    assert [(run.status, run.stopped) for run in repository.runs(pipeline="last")] == [
        ("incomplete", "It was interrupted.")
    ]
