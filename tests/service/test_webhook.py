import hashlib
import hmac
import json
from urllib.parse import urlencode

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from benchwright.pushes.delivery import Push, Subscription
from benchwright.service.webhook import webhook

SECRET, BEFORE, AFTER = "made-up-4-tests", "1" * 40, "2" * 40
PUSH = {"ref": "refs/heads/main", "before": BEFORE, "after": AFTER}
GITHUB = PUSH | {"repository": {"clone_url": "https://git.example/Team/app.git"}, "pusher": {"name": "pusher"}}
GITLAB = PUSH | {"project": {"git_http_url": "https://git.example/team/app.git"}, "user_username": "pusher"}


class Hook:
    def __init__(self, subscription):
        self.started = []
        (app := FastAPI()).include_router(webhook(subscription, self._start))
        self._client = TestClient(app)

    async def _start(self, push):
        self.started.append(push)
        return "some-id"

    def post(self, body, headers):
        return self._client.post("/webhook", content=body, headers=headers).status_code

    def github(self, event, secret=SECRET, kind="push", **headers):
        body = event if isinstance(event, bytes) else json.dumps(event).encode()
        signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        return self.post(body, {"X-GitHub-Event": kind, "X-Hub-Signature-256": signature} | headers)

    def gitlab(self, event, token=SECRET):
        return self.post(json.dumps(event), {"X-Gitlab-Event": "Push Hook", "X-Gitlab-Token": token})


@pytest.fixture
def hook():
    return Hook(Subscription("git@git.example:team/app.git", ["main", "release/*"], SECRET))


def test_a_signed_push_is_started_in_each_format(hook):
    form = urlencode({"payload": json.dumps(GITHUB)}).encode()
    as_form = hook.github(form, **{"Content-Type": "application/x-www-form-urlencoded"})
    assert (hook.github(GITHUB), as_form, hook.gitlab(GITLAB)) == (202, 202, 202)
    assert hook.started == [Push("main", AFTER, BEFORE, "pusher")] * 3


def test_a_new_branch_that_matches_has_no_commit_before(hook):
    assert hook.github(GITHUB | {"ref": "refs/heads/release/2", "before": "0" * 40}) == 202
    assert hook.started == [Push("release/2", AFTER, None, "pusher")]


def test_a_missing_or_wrong_signature_starts_nothing(hook):
    unsigned = hook.post(json.dumps(GITHUB), {"X-GitHub-Event": "push"})
    not_ascii = hook.post(json.dumps(GITHUB), {b"X-GitHub-Event": b"push", b"X-Hub-Signature-256": "é".encode()})
    wrong = [hook.github(GITHUB, "another"), hook.gitlab(GITLAB, "another"), hook.gitlab(GITLAB, "")]
    assert ([unsigned, not_ascii, *wrong], hook.started) == ([401] * 5, [])


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"repository": {"clone_url": "https://git.example/team/other.git"}}, 403),
        ({"repository": {"clone_url": "https://other.example/team/app.git"}}, 403),
        ({"ref": "refs/heads/topic"}, 200),
        ({"ref": "refs/tags/main"}, 200),
        ({"after": "0" * 40}, 200),
        ({"after": "--help"}, 400),
        ({"after": AFTER + "\n"}, 400),
        ({"ref": None}, 400),
        ({"repository": []}, 400),
    ],
)
def test_only_commits_on_the_configured_repository_and_branches_are_started(hook, change, status):
    assert (hook.github(GITHUB | change), hook.started) == (status, [])


def test_what_is_no_push_starts_nothing(hook):
    assert (hook.github({}, kind="ping"), hook.github(b"{"), hook.github(b"[]"), hook.started) == (200, 400, 400, [])


def test_it_is_off_without_a_repository():
    assert Hook(None).github(GITHUB) == 404
