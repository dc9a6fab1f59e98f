"""Reading a webhook's delivery, in GitHub's or GitLab's format."""

import hashlib
import hmac
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qs

from benchwright.pushes.git import COMMIT, same_repository

_ADDRESSES = ("clone_url", "ssh_url", "html_url", "git_http_url", "git_ssh_url", "web_url")


class Refused(Exception):
    """Nothing is started. `status` is the HTTP reply's."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Push:
    branch: str
    commit: str
    before: str | None
    asked_by: str | None


@dataclass(frozen=True)
class Subscription:
    repository: str
    branches: Sequence[str]
    secret: str

    def read(self, headers: Mapping[str, str], body: bytes) -> Push:
        """`headers` have their names in lower case."""
        if not self._is_signed(headers, body):
            raise Refused(401, "The signature or the token is missing or wrong.")
        if (headers.get("x-github-event") or headers.get("x-gitlab-event")) not in ("push", "Push Hook"):
            raise Refused(200, "Only pushes are evaluated.")
        try:
            form = headers.get("content-type", "").startswith("application/x-www-form-urlencoded") and body[:1] != b"{"
            return self._push(json.loads(parse_qs(body.decode())["payload"][0] if form else body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Refused(400, "That is not a push in GitHub's or GitLab's format.") from None

    def _is_signed(self, headers: Mapping[str, str], body: bytes) -> bool:
        secret = self.secret.encode()
        if signature := headers.get("x-hub-signature-256"):
            expected = f"sha256={hmac.new(secret, body, hashlib.sha256).hexdigest()}"
            return hmac.compare_digest(signature.encode(), expected.encode())
        return hmac.compare_digest(headers.get("x-gitlab-token", "").encode(), secret)

    def _push(self, event: dict[str, Any]) -> Push:
        about = event.get("project") or event["repository"]
        if not any(same_repository(about[name], self.repository) for name in _ADDRESSES if about.get(name)):
            raise Refused(403, "That is not the repository which this server evaluates.")
        branch, before, commit = event["ref"].removeprefix("refs/heads/"), event["before"], event["after"]
        if not (re.fullmatch(COMMIT, before) and re.fullmatch(COMMIT, commit) and branch.isprintable()):
            raise ValueError
        if branch == event["ref"] or not any(fnmatchcase(branch, pattern) for pattern in self.branches):
            raise Refused(200, f"Only these branches are evaluated: {', '.join(self.branches)}.")
        if not commit.strip("0"):
            raise Refused(200, "The branch was deleted.")
        pusher = event.get("user_username") or (event.get("pusher") or {}).get("name")
        return Push(branch, commit, before if before.strip("0") else None, pusher and str(pusher))
