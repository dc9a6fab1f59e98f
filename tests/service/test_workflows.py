"""The CI workflows, as far as they go without GitHub and GitLab."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs

import pytest
import yaml
from aiohttp import web
from repositories import DEPLOYMENTS, ECHO, REGRESSED, Repository, cases, config

GITLAB_JOB = yaml.safe_load((DEPLOYMENTS / "gitlab-ci.yml").read_text())["benchwright"]


def test_the_github_workflow_passes_actionlint():
    if not (actionlint := shutil.which("actionlint")):
        pytest.skip("Needs actionlint on the PATH.")
    done = subprocess.run([actionlint, DEPLOYMENTS / "github-actions.yml"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_gitlab_job_fails_a_regression_and_posts_the_summary(project, server, monkeypatch):
    repository = Repository(project.path)
    monkeypatch.chdir(repository.path)
    repository.write({"cases.csv": cases(20), "app.py": ECHO})
    repository.commit({"faq.yaml": config("faq", compare={"baseline": "baselines/"})})
    project.cli("run", "faq.yaml")
    assert project.cli("approve", "latest", "--to", "baselines").exit == 0
    shutil.rmtree(repository.path / ".benchwright")
    shutil.copytree(DEPLOYMENTS, repository.path / "deployments")
    repository.git("add", ".")
    base = repository.commit({"README.md": "The base."})
    server.script = lambda seen: web.Response(status=201)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
        "CI_API_V4_URL": server.url,
        "CI_MERGE_REQUEST_PROJECT_ID": "3",
        "CI_MERGE_REQUEST_IID": "5",
        "BENCHWRIGHT_GITLAB_TOKEN": "made-up-4-tests",
    }

    def status(part):
        return subprocess.run(["bash", "-ec", "\n".join(GITLAB_JOB[part])], env=environment).returncode

    repository.commit({"README.md": "Nothing that a config reads."})
    assert (status("script"), Path("benchwright-report/1.xml").exists()) == (0, False)
    repository.commit({"app.py": REGRESSED})
    assert (status("script"), Path("benchwright-report/1.xml").exists(), status("after_script")) == (1, True, 0)
    (note,) = server.seen
    assert (note.path, note.headers["PRIVATE-TOKEN"]) == ("/projects/3/merge_requests/5/notes", "made-up-4-tests")
    assert "Regressed" in parse_qs(note.raw.decode())["body"][0]
