"""A user's project in a temporary folder, driven through the command line."""

import csv
import json
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import yaml

from benchwright.cli.main import execute
from benchwright.environment import USER_ENVIRONMENT


@dataclass
class Ended:
    exit: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def run(self):
        return self.json["runs"][-1]

    @property
    def comparison(self):
        (comparison,) = self.json["comparisons"]
        return comparison

    def column(self, key):
        return [row[key] for row in self.rows.values()]

    @property
    def version(self):
        return self.json["benchmark"]["version"]

    @property
    def steps(self):
        return {step["step"]: step for step in self.json["build"]["steps"]}

    def counts(self, criterion):
        """Scored, pending, errors and skipped."""
        return tuple(self.run["criteria"][criterion][name] for name in ("scored", "pending", "errors", "skipped"))


def wait_for(condition, seconds=60, every=0.02):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(every)
    return found


class Project:
    def __init__(self, path, capfd, monkeypatch):
        self.path, self.workspace = path, path / ".benchwright"
        self._capfd, self._monkeypatch = capfd, monkeypatch
        self.started = []

    def setenv(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)
            self._monkeypatch.setitem(USER_ENVIRONMENT, name, value)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def table(self, name, rows):
        with (self.path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    def cases(self, cases):
        """A number of cases whose answer repeats the question, or rows to which ids are added."""
        if isinstance(cases, int):
            cases = [{"query": f"question {n}", "expected_response": f"question {n}"} for n in range(cases)]
        self.table("cases.csv", [{"id": f"c{number}"} | case for number, case in enumerate(cases)])

    def recorded(self, name, outputs, output="response"):
        self.table(f"{name}.csv", [{"id": f"c{number}", "out": text} for number, text in enumerate(outputs)])
        return {"type": "recorded", "path": f"{name}.csv", "outputs": {output: "out"}}

    def config(self, targets, criteria=None, *, reference="expected_response", evaluate=None, **sections):
        config = {
            "name": "demo",
            "ingest": ["cases.csv"],
            "map": {"id": "id", "input": ["query"], "reference": [reference]},
            "evaluate": {"targets": targets, "criteria": criteria or {"exact": {"type": "exact_match"}}}
            | (evaluate or {}),
        }
        self.write("demo.yaml", yaml.safe_dump(config | sections, allow_unicode=True, sort_keys=False))

    def cli(self, *arguments):
        """In this process, which saves importing Prefect for each command."""
        self._capfd.readouterr()
        self._monkeypatch.setattr(sys, "argv", ["benchwright", *map(str, arguments)])
        return Ended(execute(), *self._capfd.readouterr())

    def run(self, *arguments, exit=0):
        ended = self.cli("run", "demo.yaml", "--json", *arguments)
        assert ended.exit == exit, ended.err + ended.out
        return ended

    def build(self, *arguments, exit=0):
        """With the benchmark's rows by id, if it was built."""
        (file := self.path / "built.jsonl").unlink(missing_ok=True)
        ended = self.cli("build", "demo.yaml", "--json", "--to", file, *arguments)
        assert ended.exit == exit, ended.err + ended.out
        rows = map(json.loads, filter(None, file.read_text().split("\n"))) if file.exists() else ()
        ended.rows = {row.pop("case_id"): row for row in rows}
        return ended

    def benchmark(self, **sections):
        """A config that only builds."""
        keys = {"id": "id", "input": ["query"], "reference": ["expected_response"]}
        config = {"name": "demo", "ingest": ["cases.csv"], "map": keys} | sections
        self.write("demo.yaml", yaml.safe_dump(config, allow_unicode=True, sort_keys=False))

    def edit(self, *arguments, exit=0):
        ended = self.cli("edit", "demo.yaml", "--json", *arguments)
        assert ended.exit == exit, ended.err + ended.out
        return ended.json["changes"] if exit == 0 else ended.err

    def refused(self, *arguments):
        """The message of a command that must end with status 2."""
        ended = self.cli(*(arguments or ("run", "demo.yaml")))
        assert (ended.exit, ended.out) == (2, ""), ended.err
        assert "Traceback" not in ended.err
        return ended.err

    def results(self, run="latest"):
        assert self.cli("export", run, "--to", "results.jsonl").exit == 0
        return [json.loads(line) for line in (self.path / "results.jsonl").read_text().split("\n") if line]

    def case(self, case_id, run="latest"):
        return self.cli("show", run, "--case", case_id, "--json").json["repetitions"][0]

    def start(self, *arguments, **options):
        """As a process of its own, which heeds Ctrl-C even if the tests were started in the background."""
        options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        self.started.append(subprocess.Popen([sys.executable, "-m", "benchwright", *arguments], text=True, **options))
        return self.started[-1]

    def process(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=180)
        return Ended(process.returncode, out, err)
