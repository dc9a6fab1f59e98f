"""Times Benchwright beside a bare aiohttp loop, both as whole processes.

To evaluate, a case is one call to a target and one to a judge, and the calls in flight are shared equally between
the two. To generate, it is one call that fills a cell. Prompts are distinct, the cache is empty, and the Prefect
server is up.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent.resolve()
BENCHWRIGHT = [sys.executable, "-m", "benchwright"]


def write_config(folder: Path, url: str, cases: int, in_flight: int, mark: str, work: str) -> None:
    rows = (f"{number},Question {mark}-{number}: what is the capital of France?,Paris" for number in range(cases))
    (folder / "cases.csv").write_text("id,query,expected_response\n" + "\n".join(rows))
    config = {
        "name": "timing",
        "models": {name: {"model": name, "base_url": url, "concurrency": in_flight // 2} for name in ("app", "judge")},
        "ingest": ["cases.csv"],
        "map": {"id": "id", "input": ["query"], "reference": ["expected_response"]},
        "evaluate": {
            "targets": {"app": {"type": "model", "model": "app"}},
            "criteria": {"correct": {"type": "golden_answer", "model": "judge"}},
        },
    }
    if work == "generate":
        del config["evaluate"]
        step = {"name": "answers", "tool": "generator", "template": "expected_response", "target": "expected_response"}
        config["generate"] = [step | {"fill": "all", "model": "writer"}]
        config["models"] = {"writer": {"model": "writer", "base_url": url, "concurrency": in_flight}}
        (folder / "timing.lock.jsonl").unlink(missing_ok=True)
    (folder / "timing.yaml").write_text(json.dumps(config))


def timed(command: list[str], folder: Path) -> tuple[float, bytes]:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode() + done.stdout.decode())
    return time.perf_counter() - started, done.stdout


def measure(folder: Path, url: str, cases: int, in_flight: int, rounds: int, work: str) -> None:
    run = [*BENCHWRIGHT, "run", "timing.yaml", "--json"]
    write_config(folder, url, 1, in_flight, "first", work)
    print(f"One case, starting the Prefect server for the first time: {timed(run, folder)[0]:.2f} s")
    ratios = []
    for number in range(rounds):
        write_config(folder, url, cases, in_flight, str(number), work)
        time.sleep(2)  # The server finishes recording the run before.
        floor, _ = timed([sys.executable, str(HERE / "bare_loop.py"), url, str(cases), str(in_flight), work], folder)
        ours, printed = timed(run, folder)
        outcome = json.loads(printed)
        assert (outcome["usage"]["calls"], outcome["usage"]["cached"]) == (
            cases if work == "generate" else 2 * cases,
            0,
        )
        ratios.append(ours / floor)
        print(f"{cases:,} cases: bare loop {floor:.2f} s, Benchwright {ours:.2f} s, ratio {ours / floor:.2f}")
    print(f"Median ratio: {statistics.median(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["evaluate", "generate"])
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--in-flight", type=int, default=64)
    parser.add_argument("--reply-seconds", type=float, default=0.05)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for name in ("PREFECT_API_URL", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    stub = subprocess.Popen([sys.executable, HERE / "stub.py", str(options.reply_seconds)], stdout=subprocess.PIPE)
    with stub, tempfile.TemporaryDirectory() as folder:
        os.environ["BENCHWRIGHT_WORKSPACE"] = f"{folder}/workspace"
        try:
            assert stub.stdout
            url = f"http://127.0.0.1:{int(stub.stdout.readline())}/v1"
            measure(Path(folder), url, options.cases, options.in_flight, options.rounds, options.work)
        finally:
            stub.terminate()
            subprocess.run([*BENCHWRIGHT, "stop"], stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
