"""When the next request may leave: by the configured rates, and by the rate that a throttling server reveals."""

import math

SLACK = 0.02
"""Seconds by which the schedule may catch up. Timers fire late, and without it high rates would never be reached."""
WALL = 5
"""So many refusals in a row mean that the server takes nothing at present."""
PROBES_PER_SECOND = 4


class Pace:
    """Pure bookkeeping on a clock that the caller reads."""

    def __init__(self, requests_per_minute: float | None, tokens_per_minute: float | None) -> None:
        self._configured = (requests_per_minute or math.inf) / 60
        self._tokens_per_second = (tokens_per_minute or math.inf) / 60
        self.part = 1.0
        """Of the configured rates. Other runs have the rest."""
        self._learned = math.inf
        self._last_request = self._next_token = self._paused_until = -math.inf
        self._refused_in_a_row = 0
        self._window_start: float | None = None
        self._accepted = self._refused = self._calm_windows = 0
        self._rate_before_cut: float | None = None

    @property
    def _interval(self) -> float:
        probing = PROBES_PER_SECOND if self._refused_in_a_row >= WALL else math.inf
        return 1 / min(self._configured * self.part, self._learned, probing)

    def delay(self, now: float) -> float:
        return max(self._last_request + self._interval, self._next_token, self._paused_until) - now

    def sent(self, now: float, tokens: int) -> None:
        self._last_request = min(now, max(self._last_request + self._interval, now - SLACK))
        self._next_token = max(self._next_token, now - SLACK) + tokens / (self._tokens_per_second * self.part)
        if self._window_start is None:
            self._window_start = now

    def accepted(self, now: float, extra_tokens: int) -> None:
        """`extra_tokens` is by how much the request's tokens were underestimated."""
        self._next_token += extra_tokens / (self._tokens_per_second * self.part)
        self._refused_in_a_row = 0
        self._accepted += 1
        self._review(now)

    def refused(self, now: float, wait: float | None) -> None:
        self._refused_in_a_row += 1
        self._refused += 1
        if wait and self._refused_in_a_row >= WALL:
            self._paused_until = max(self._paused_until, now + wait)
        self._review(now)

    def _review(self, now: float) -> None:
        elapsed = now - (now if self._window_start is None else self._window_start)
        answers = self._accepted + self._refused
        if elapsed < 1 or (answers < 20 and (self._accepted or not self._refused)):
            return
        if self._accepted:  # An outage says nothing about the rate.
            self._learn(self._accepted / elapsed, self._refused / answers)
        self._window_start, self._accepted, self._refused = now if self._accepted else None, 0, 0

    def _learn(self, accepted_per_second: float, refused_share: float) -> None:
        before_cut, self._rate_before_cut = self._rate_before_cut, None
        if not refused_share:
            self._learned *= 1 + min(1.0, 0.02 * 2 ** min(self._calm_windows, 6))
            self._calm_windows += 1
            if self._learned > 3 * accepted_per_second:
                self._learned = math.inf
        elif before_cut is not None and refused_share < 0.4:
            # Slowing down did not help, so the server may refuse at random. Cutting again and again would crawl.
            self._learned = 1.2 * before_cut
        else:
            self._rate_before_cut = min(self._learned, accepted_per_second / (1 - refused_share))
            self._learned, self._calm_windows = 0.97 * accepted_per_second, 0
