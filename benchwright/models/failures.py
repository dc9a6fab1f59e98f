"""What a failed request means: wait, try again, fail the case, or stop the run."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from enum import Enum, auto

from benchwright.errors import CaseFailed


class Blame(Enum):
    CASE = auto()
    """Other cases may well succeed."""
    UNCLEAR = auto()
    """The server is at fault if it happens to several cases in a row."""
    SERVER = auto()
    """Every other case would fail too."""


class RequestFailed(CaseFailed):
    def __init__(self, message: str, blame: Blame, *, passing: bool = False, wait: float | None = None) -> None:
        super().__init__(message)
        self.blame = blame
        self.passing = passing
        """Whether trying again may help."""
        self.wait = wait
        """The seconds that the server asked us to wait."""


class Throttled(RequestFailed):
    pass


_OUT_OF_CREDIT = re.compile(r"insufficient[_ ](quota|credit|balance|funds)|credit balance|billing_hard_limit", re.I)
_ABOUT_A_PARAMETER = re.compile(r"max_\w*tokens is too large|unsupported_(parameter|value)")
_ABOUT_THE_PROMPT = re.compile(
    r"context.?(length|window|size)|too (long|large|many tokens)|maximum.{0,40}(length|tokens)"
    r"|content.?(filter|policy|management)|moderation|flagged|safety",
    re.I,
)


def model_failure(status: int, body: str, headers: Mapping[str, str]) -> RequestFailed:
    message = _message(status, body)
    # Google words a limit for each minute as OpenAI words an empty account, but says when to retry.
    quota = "exceeded your current quota" in body and "retry" not in body.lower() and _retry_after(headers) is None
    if quota or _OUT_OF_CREDIT.search(body) or _ABOUT_A_PARAMETER.search(body):
        return RequestFailed(message, Blame.SERVER)
    # OpenAI answers 429 to a single request that is larger than the limit for a whole minute.
    if status == 413 or (status == 429 and "request too large" in body.lower()):
        return RequestFailed(message, Blame.CASE)
    if status in (400, 403, 422, 500) and _ABOUT_THE_PROMPT.search(body):
        return RequestFailed(message, Blame.CASE)
    if status == 404:
        return RequestFailed(message, Blame.SERVER)
    failure = app_failure(status, body, headers)
    if failure.blame is Blame.CASE:  # A model has no business refusing one prompt and not another.
        failure.blame = Blame.UNCLEAR
    return failure


def app_failure(status: int, body: str, headers: Mapping[str, str]) -> RequestFailed:
    """An app that answers 400 or 500 has failed on that case, which is what a run is there to find."""
    message, wait = _message(status, body), _retry_after(headers)
    if status in (429, 529):
        return Throttled(message, Blame.UNCLEAR, passing=True, wait=wait)
    if status in (401, 402, 407):
        return RequestFailed(message, Blame.SERVER)
    if 300 <= status < 400:
        return RequestFailed(
            f"HTTP {status}: a redirect, which is not followed. Name the final address.", Blame.UNCLEAR
        )
    blame = Blame.UNCLEAR if status in (403, 404, 405, 415, 502, 503, 504) else Blame.CASE
    return RequestFailed(message, blame, passing=status >= 500 or status == 408, wait=wait)


def _message(status: int, body: str) -> str:
    """It is cut short only after secrets are hidden, since half a secret could not be recognised."""
    return f"HTTP {status}: {body.strip()}" if body.strip() else f"HTTP {status}"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = next((value for name, value in headers.items() if name.lower() == "retry-after"), "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
