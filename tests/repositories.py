"""A project in git, with a bare repository as its origin."""

import os
import subprocess
from contextlib import closing
from pathlib import Path

import yaml

from benchwright.store.store import Store
from benchwright.workspace import Workspace

DEPLOYMENTS = Path(__file__).parents[1] / "deployments"
AUTHOR = "Test Author <author@example.invalid>"
ECHO = "def answer(inputs):\n    return inputs['query']\n"
REGRESSED = "def answer(inputs):\n    return 'No idea.'\n"


def cases(number):
    return "id,query,expected_response\n" + "".join(f"c{n},question {n},question {n}\n" for n in range(number))


def config(name, target=None, criteria=None, **sections):
    targets = {"app": target or {"type": "python", "function": "app.py:answer"}}
    plain = {
        "name": name,
        "ingest": ["cases.csv"],
        "map": {"id": "id", "input": ["query"], "reference": ["expected_response"]},
        "evaluate": {"targets": targets, "criteria": criteria or {"exact": {"type": "exact_match"}}},
    }
    return yaml.safe_dump(plain | sections, sort_keys=False)


def calling(name, server, ingest="cases.csv", options=None, **sections):
    """A config whose target is a model on the scripted server."""
    models = {"app": {"model": "app", "base_url": f"{server.url}/v1"} | (options or {})}
    return config(name, {"type": "model", "model": "app"}, ingest=[ingest], models=models, **sections)


class Repository:
    def __init__(self, folder, name="project"):
        """A second one in the same folder is another clone."""
        self.path, self.origin = folder / name, folder / "origin.git"
        self.path.mkdir()
        self.git("init", "--initial-branch=main", "--bare", self.origin)
        self.git("-c", "init.defaultBranch=main", "clone", self.origin, ".")
        self.git("config", "user.name", "Test Author")
        self.git("config", "user.email", "author@example.invalid")

    def git(self, *arguments):
        """All that it prints."""
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "USER": "pusher"}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "env": environment}
        done = subprocess.run(["git", *arguments], cwd=self.path, **options)
        assert done.returncode == 0, done.stdout
        return done.stdout.strip()

    def write(self, files):
        """Each appears whole, since `serve` may be looking."""
        for name, text in files.items():
            (file := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            file.with_suffix(".part").write_text(text, encoding="utf-8")
            file.with_suffix(".part").replace(file)

    def commit(self, files):
        self.write(files)
        self.git("add", "--", *files)
        self.git("commit", "--message", "Change")
        return self.git("rev-parse", "HEAD")

    def push(self):
        return self.git("push", "origin", "HEAD")

    def runs(self, **wanted):
        """The stored runs that have these values, newest first."""
        with closing(Store(Workspace(self.path, self.path / ".benchwright"))) as store:
            return [run for run in store.runs() if all(getattr(run, key) == value for key, value in wanted.items())]
