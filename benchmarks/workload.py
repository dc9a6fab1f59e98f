"""A project in a temporary folder, the stub that it calls, and the timing of whole processes.

To evaluate, a case is a call to a target, a check and a call to a judge, and the calls in flight are shared equally
between the two models. To generate, it is one call that fills a cell. No prompt is ever asked twice.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

HERE = Path(__file__).parent.resolve()
BENCHWRIGHT = [sys.executable, "-m", "benchwright"]


@dataclass
class Timed:
    seconds: float
    megabytes: float
    printed: bytes


def timed(*command: object) -> Timed:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        out.seek(0), err.seek(0)
        if process.returncode:
            sys.exit((err.read() + out.read()).decode())
        return Timed(seconds, usage.ru_maxrss / 1024, out.read())


class Workload:
    def __init__(self, url: str) -> None:
        self.url = url

    def run(self, cases: int, in_flight: int = 64, work: str = "evaluate", *, litellm: bool = False) -> Timed:
        """Checks that every call was made and every case has its result."""
        self._write(cases, in_flight, work, litellm)
        time.sleep(2)  # The Prefect server finishes recording the run before.
        self.facts()
        ran = timed(*BENCHWRIGHT, "run", "timing.yaml", "--json")
        outcome = json.loads(ran.printed)
        assert (outcome["usage"]["calls"], outcome["usage"]["cached"]) == (cases * (1 + (work == "evaluate")), 0)
        assert all(one["scored"] == cases for run in outcome["runs"] for one in run["criteria"].values())
        return ran

    def facts(self) -> Any:
        with build_opener(ProxyHandler({})).open(f"{self.url}/facts") as reply:
            return json.load(reply)

    def _write(self, cases: int, in_flight: int, work: str, litellm: bool) -> None:
        def model(name: str, concurrency: int) -> dict[str, object]:
            reached = {"model": f"openai/{name}"} if litellm else {"model": name, "base_url": f"{self.url}/v1"}
            return reached | {"concurrency": concurrency}

        mark = uuid.uuid4().hex[:8]
        rows = (f"{number},Question {mark}-{number}: what is the capital of France?,Paris" for number in range(cases))
        Path("cases.csv").write_text("id,query,expected_response\n" + "\n".join(rows))
        keys = {"id": "id", "input": ["query"], "reference": ["expected_response"]}
        config: dict[str, object] = {"name": "timing", "ingest": ["cases.csv"], "map": keys}
        if work == "evaluate":
            criteria = {
                "names": {"type": "contains", "value": "Paris"},
                "correct": {"type": "golden_answer", "model": "judge"},
            }
            config["models"] = {name: model(name, in_flight // 2) for name in ("app", "judge")}
            config["evaluate"] = {"targets": {"app": {"type": "model", "model": "app"}}, "criteria": criteria}
        else:
            step = {"name": "answers", "tool": "generator", "template": "expected_response", "fill": "all"}
            config["generate"] = [step | {"target": "expected_response", "model": "writer"}]
            config["models"] = {"writer": model("writer", in_flight)}
            Path("timing.lock.jsonl").unlink(missing_ok=True)
        Path("timing.yaml").write_text(json.dumps(config))


@contextmanager
def workload(*stub_options: str) -> Iterator[Workload]:
    """With the workspace's Prefect server up."""
    for name in ("PREFECT_API_URL", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    stub = subprocess.Popen([sys.executable, HERE / "stub.py", *stub_options], stdout=subprocess.PIPE)
    with stub, tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            assert stub.stdout
            work = Workload(f"http://127.0.0.1:{int(stub.stdout.readline())}")
            os.environ.update(BENCHWRIGHT_WORKSPACE=f"{folder}/workspace", LITELLM_LOCAL_MODEL_COST_MAP="True")
            os.environ.update(OPENAI_BASE_URL=f"{work.url}/v1", OPENAI_API_KEY="sk-made-up-for-the-stub")
            print(f"One case, in a new workspace: {work.run(1).seconds:.2f} s")
            yield work
        finally:
            stub.terminate()
            subprocess.run([*BENCHWRIGHT, "stop"], stdout=subprocess.DEVNULL)
            os.chdir(HERE)
