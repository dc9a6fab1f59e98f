"""A real `benchwright serve`, as a process of its own."""

import base64
import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil
import pytest
from project import Ended, wait_for

from benchwright.server.control import stop_server
from benchwright.workspace import Workspace

BENCHWRIGHT = (sys.executable, "-m", "benchwright")
FINAL = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")


def kill_family(process):
    """As when its machine goes down."""
    if process.poll() is None:
        for member in [parent := psutil.Process(process.pid), *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class Served:
    def __init__(self, path, environment, process, addresses, log):
        self.path, self.environment, self.process, self.addresses, self._log = (
            path,
            environment,
            process,
            addresses,
            log,
        )
        self.pages, self.prefect = addresses["pages"], addresses["prefect"]
        self.password = Path(addresses["password_file"]).read_text().strip()
        """The pages take it by HTTP Basic, under any user name."""
        self.api_url = environment.get("PREFECT_API_URL", f"{self.prefect}/api")
        self.api_password = environment.get("PREFECT_API_AUTH_STRING", self.password)
        login = {"Authorization": f"Basic {base64.b64encode(self.api_password.encode()).decode()}"}
        self.client = httpx.Client(base_url=self.api_url, headers=login, trust_env=False, timeout=60)
        """For Prefect's API."""
        self.elsewhere = environment | {"PREFECT_API_URL": self.api_url, "PREFECT_API_AUTH_STRING": self.api_password}
        """The environment of another machine that reports to the same server."""

    @property
    def said(self):
        return self._log.read_text()

    def cli(self, *arguments):
        done = subprocess.run(
            [*BENCHWRIGHT, *arguments], cwd=self.path, env=self.environment, capture_output=True, text=True, timeout=180
        )
        return Ended(done.returncode, done.stdout, done.stderr)

    def find(self, kind, **filters):
        return self.client.post(f"/{kind}/filter", json=filters).raise_for_status().json()

    def flow_runs(self, flow):
        """Newest first."""
        return self.find("flow_runs", flows={"name": {"any_": [flow]}}, sort="EXPECTED_START_TIME_DESC")

    def deployment(self, name, flow="run"):
        reply = self.client.get(f"/deployments/name/{flow}/{name}")
        return reply.json() if reply.is_success else None

    def ask(self, name, **parameters):
        """The API's reply to a run of the deployment."""
        deployment = wait_for(lambda: self.deployment(name), every=0.25)
        return self.client.post(f"/deployments/{deployment['id']}/create_flow_run", json={"parameters": parameters})

    def start(self, name, **parameters):
        return self.ask(name, **parameters).raise_for_status().json()["id"]

    def ended(self, flow_run_id):
        """The flow run, once it has."""

        def final():
            flow_run = self.client.get(f"/flow_runs/{flow_run_id}").raise_for_status().json()
            return flow_run["state_type"] in FINAL and flow_run

        return wait_for(final, 180, every=0.25)


@contextmanager
def served(path, *options, own_server=True, **variables):
    """Without `own_server` it deploys to the one in PREFECT_API_URL, which saves starting another."""
    foreign = ("BENCHWRIGHT_WORKSPACE", "PREFECT_") if own_server else ("BENCHWRIGHT_WORKSPACE",)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
    environment |= {"BENCHWRIGHT_POLL_SECONDS": "0.5"} | variables
    with TemporaryDirectory() as folder:
        out, log = Path(folder, "out"), Path(folder, "log")
        with out.open("w") as printed, log.open("w") as said:
            command = [*BENCHWRIGHT, "serve", "--json", *map(str, options)]
            process = subprocess.Popen(
                command, cwd=path, env=environment, stdin=subprocess.DEVNULL, stdout=printed, stderr=said
            )

        def addresses():
            assert process.poll() is None, log.read_text()
            with suppress(ValueError):
                return json.loads(out.read_text())

        try:
            service = Served(path, environment, process, wait_for(addresses, 180), log)
            with service.client:
                try:
                    yield service
                finally:
                    kill_family(process)
                    for deployment in [] if own_server else service.find("deployments"):
                        service.client.delete(f"/deployments/{deployment['id']}")
        finally:
            kill_family(process)
            stop_server(Workspace(path, path / ".benchwright"))


@pytest.fixture
def serve(project):
    """`serve(*options, **variables)` serves the `project` until the test ends, on the test process's Prefect server."""
    with ExitStack() as services:
        yield lambda *options, **variables: services.enter_context(
            served(project.path, *options, **{"own_server": False} | variables)
        )
