"""When the next request may leave: by the configured rates, and by the rate that a throttling server reveals."""

import math

from benchwright.models.ceiling import Ceiling

SLACK = 0.02
"""Seconds by which the schedule may catch up. Timers fire late, and without it high rates would never be reached."""
WALL = 5
"""So many refusals in a row mean that the server takes nothing at present."""
LONGEST_PROBE = 5
"""Seconds between requests then: a tenth of the time that it has lasted, up to this."""


class Pace:
    """Pure bookkeeping on a clock that the caller reads."""

    def __init__(self, requests_per_minute: float | None, tokens_per_minute: float | None) -> None:
        self._configured = (requests_per_minute or math.inf) / 60
        self._tokens_per_second = (tokens_per_minute or math.inf) / 60
        self.part = 1.0
        """Of the configured rates. Other runs have the rest."""
        self._ceiling = Ceiling()
        self._last_request = self._next_token = self._paused_until = -math.inf
        self._refused_in_a_row = 0
        self._first_refusal = self._last_refusal = -math.inf

    def _interval(self, now: float) -> float:
        walled = self._last_refusal - self._first_refusal if self._refused_in_a_row >= WALL else 0
        return max(1 / min(self._configured * self.part, self._ceiling.rate(now)), min(walled / 10, LONGEST_PROBE))

    def delay(self, now: float) -> float:
        return max(self._last_request + self._interval(now), self._next_token, self._paused_until) - now

    def sent(self, now: float, tokens: int) -> None:
        self._last_request = min(now, max(self._last_request + self._interval(now), now - SLACK))
        self._next_token = max(self._next_token, now - SLACK) + tokens / (self._tokens_per_second * self.part)
        self._ceiling.sent(now)

    def accepted(self, extra_tokens: int) -> None:
        """`extra_tokens` is by how much the request's tokens were underestimated."""
        self._next_token += extra_tokens / (self._tokens_per_second * self.part)
        self._refused_in_a_row = 0

    def refused(self, sent_at: float, now: float, wait: float | None) -> None:
        self._ceiling.refused(sent_at)
        if sent_at < self._last_refusal:  # It left before we knew, and is no news.
            return
        self._refused_in_a_row += 1
        self._last_refusal = now
        if self._refused_in_a_row == 1:
            self._first_refusal = now
        if self._refused_in_a_row <= WALL:  # An outage says nothing about the rate.
            self._ceiling.cut(now)
        elif wait:
            self._paused_until = max(self._paused_until, now + wait)
