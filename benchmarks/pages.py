"""Times every page of a large run, through a real `benchwright serve`: `python benchmarks/pages.py`.

The project has two runs of 100,000 cases, one the other's baseline, with a tenth of the later one awaiting review.
It also has 1,000 small runs, and a benchmark of 200 columns. CPU time is the server's.
"""

import argparse
import csv
import json
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchwright.store.run import Run
from benchwright.store.store import Store
from benchwright.workspace import Workspace

BENCHWRIGHT = [sys.executable, "-m", "benchwright"]
TARGET_MS, REPEATS, SMALL_RUNS, COLUMNS = 300, 5, 1000, 200


def write_table(path: Path, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def write_pipeline(folder: Path, name: str, cases: int) -> None:
    def sql(n: int) -> str:
        return f"SELECT name, rate FROM products WHERE id = {n}"

    def answer(n: int) -> str:
        return f"{n}번 상품의 중도 해지 금리는 연 {n % 500 / 100}%입니다. " + "약관을 확인해 주세요. " * 20

    questions = (
        (f"c{n}", f"{n}번 상품의 금리는?", sql(n), f"{n % 500 / 100}%", f"topic {n % 12}", ("easy", "hard")[n % 2])
        for n in range(cases)
    )
    write_table(
        folder / f"{name}.csv", ["id", "query", "expected_sql", "expected_response", "topic", "level"], questions
    )
    targets = {}
    for target, every in (("before", 23), ("after", 10)):
        outputs = ((f"c{n}", sql(n + (n % every == 0)), answer(n + (n % every == 1))) for n in range(cases))
        write_table(path := folder / f"{name}-{target}.csv", ["id", "sql", "response"], outputs)
        targets[target] = {"type": "recorded", "path": path.name, "outputs": {"sql": "sql", "response": "response"}}
    criteria = {"rows": {"type": "sql_result", "database": "bank.sqlite"}, "states": {"type": "contains"}}
    config = {
        "name": name,
        "ingest": [f"{name}.csv"],
        "map": {"id": "id", "input": ["query"], "reference": ["expected_sql", "expected_response"]},
        "evaluate": {"targets": targets, "criteria": criteria},
        "compare": {"baseline": "before"},
    }
    (folder / f"{name}.yaml").write_text(json.dumps(config))


def write_project(folder: Path, cases: int) -> None:
    (folder / "pyproject.toml").touch()
    with closing(sqlite3.connect(folder / "bank.sqlite")) as database, database:
        database.execute("CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, rate REAL)")
        database.executemany("INSERT INTO products VALUES (?, ?, ?)", ((n, f"상품 {n}", n) for n in range(cases + 60)))
    header = ["query", *(f"column {at}" for at in range(1, COLUMNS))]
    write_table(folder / "wide.csv", header, ([f"cell {n}, {at}" for at in range(COLUMNS)] for n in range(1000)))
    (folder / "wide.yaml").write_text("name: wide\ningest: [wide.csv]\nmap: {input: [query]}\n")
    for name, size in (("small", 50), ("large", cases)):
        write_pipeline(folder, name, size)
        done = subprocess.run([*BENCHWRIGHT, "run", f"{name}.yaml"], cwd=folder, capture_output=True, text=True)
        if done.returncode not in (0, 1, 4):
            sys.exit(done.stdout + done.stderr)
    store = Store(Workspace.enter(folder))
    stored = store.open(run := next(store.runs("small")))
    for number in range(SMALL_RUNS - 2):
        earlier = {"id": f"{number:012x}", "started_at": run.started_at - timedelta(hours=number + 1)}
        stored.run = run.model_copy(update=earlier)
        store.take_in(stored)


@contextmanager
def serving(folder: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    with subprocess.Popen([*BENCHWRIGHT, "serve", "--json"], cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = ""
            for line in server.stdout or ():
                printed += line
                if not line.startswith(" ") and line.rstrip().endswith("}"):
                    break
            addresses = json.loads(printed)
            login = "timing", Path(addresses["password_file"]).read_text().strip()
            with httpx.Client(base_url=addresses["pages"], auth=login, timeout=300, trust_env=False) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def measure(client: httpx.Client, server: psutil.Process, run: Run) -> None:
    def timed(path: str, body: Any = None) -> tuple[float, float]:
        cpu, started = sum(server.cpu_times()[:2]), time.perf_counter()
        client.request("POST" if body else "GET", path, json=body).raise_for_status()
        return 1000 * (time.perf_counter() - started), 1000 * (sum(server.cpu_times()[:2]) - cpu)

    def report(name: str, times: list[tuple[float, float]]) -> None:
        (first, first_cpu), later = times[0], [statistics.median(part) for part in zip(*times[1:], strict=True)]
        over = "  over the target" if max(first, later[0]) > TARGET_MS else ""
        print(f"{name:34}{first:7.0f}{first_cpu:6.0f}{later[0]:8.0f}{later[1]:6.0f}{over}", flush=True)

    cpu = sum(server.cpu_times()[:2])
    while server.cpu_percent(5) > 5:
        pass
    print(f"After its start, the server read the newest runs in {sum(server.cpu_times()[:2]) - cpu:.1f} s of CPU time.")
    print(f"{'Milliseconds':34}  first   CPU   later   CPU")
    at, cases = f"/runs/{run.id}", run.cases
    pages = {
        "Runs, of 1,002": "/",
        "Runs, the last page": "/?page=20",
        "Results": at,
        "Results, a middle page": f"{at}?page={cases // 50}",
        "Results, filtered": f"{at}?criterion=rows&status=pending&where=level=easy",
        "Results, searched by id": f"{at}?q=777",
        "Results, searched by a key": f"{at}?q=query={cases // 2}번 상품의 금리는?",
        "Comparison": f"{at}/comparison",
        "Comparison, filtered": f"{at}/comparison?criterion=states&moved=worse&where=level=hard&page=40",
        "Case beside its baseline": f"{at}/case?id=c{cases - 10}&baseline={run.baseline}",
        "Review": f"{at}/review",
        "Runs that await review": "/reviews",
        "Benchmarks": "/benchmarks",
        "Benchmark": "/benchmark?config=large.yaml",
        "Benchmark, searched": "/benchmark?config=large.yaml&q=777번",
        "Upload": "/benchmark/upload?config=large.yaml",
        "AI tools": "/tools?config=large.yaml",
        "Benchmark of 200 columns": "/benchmark?config=wide.yaml",
    }
    for name, path in pages.items():
        report(name, [timed(path) for _ in range(1 + REPEATS)])

    after_labels: dict[str, list[tuple[float, float]]] = {}
    for number in range(run.reviewed, run.reviewed + 1 + REPEATS):
        label = {"case": f"c{10 * number}", "criterion": "rows", "repetition": 1, "label": "bad"}
        after_labels.setdefault("Giving a label", []).append(timed(f"{at}/review", label))
        for name in ("Review", "Results", "Comparison", "Runs, of 1,002"):
            after_labels.setdefault(f"{name}, just after a label", []).append(timed(pages[name]))
    for name, times in after_labels.items():
        report(name, times)
    saves, tables = [], []
    for number in range(2):
        saves.append(timed("/benchmark/save?config=large.yaml", {"added": [{"query": f"{time.time()} {number}"}]}))
        tables.append(timed(pages["Benchmark"]))
    report("Saving an edit", saves)
    report("Benchmark, just after an edit", tables)
    print(f"The server holds {server.memory_info().rss / 2**20:,.0f} MB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the project here, and use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (folder := (options.keep or Path(temporary)).resolve()).mkdir(exist_ok=True)
        try:
            if not (folder / "large.yaml").exists():
                write_project(folder, options.cases)
            run = next(Store(Workspace.enter(folder)).runs("large", "after"))
            with serving(folder) as (client, server):
                measure(client, server, run)
        finally:
            subprocess.run([*BENCHWRIGHT, "stop"], cwd=folder, capture_output=True)


if __name__ == "__main__":
    main()
