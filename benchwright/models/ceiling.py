"""The rate that a throttling server allows, learned from its refusals.

A refusal comes back at once and a reply may take a minute, so a request counts as admitted until it is refused.
"""

import math
from collections import deque
from dataclasses import dataclass

CUT, MARGIN = 0.93, 0.98
"""A refusal cuts the rate to the first share of itself, but not below the second share of what was admitted lately."""
CUT_AFTER_A_BURST = 0.75
LATELY_SECONDS, LATELY_REQUESTS = 1, 20
FALLS = 3
"""Under a true limit, slowing down leaves what is admitted as it was. If that falls so often, refusals are random."""
BORNE_SECONDS = 60


@dataclass
class _Decline:
    peak: float
    admitted: float
    at: float
    falls: int = 0
    sent: int = 0
    refused: int = 0


class Ceiling:
    def __init__(self) -> None:
        self._rate, self._cut_at, self._searching = math.inf, -math.inf, False
        self._sent: deque[float] = deque()
        self._refused: deque[float] = deque()
        self._decline = _Decline(0, 0, -math.inf)
        self._borne, self._borne_until = 0.0, -math.inf
        """The share of requests that may be refused with no cut."""

    def rate(self, now: float) -> float:
        """It lingers near a cut that was near the limit, and then climbs ever faster. A search climbs at once."""
        if self._rate == math.inf:
            return math.inf
        calm = (now - self._cut_at) * min(1, math.sqrt(self._rate / LATELY_REQUESTS))
        return self._rate * (4 ** min(calm, 20) if self._searching else 1 + 0.015 * calm + (calm / 6) ** 4)

    def sent(self, now: float) -> None:
        self._sent.append(now)
        self._decline.sent += 1
        while len(self._sent) > LATELY_REQUESTS and self._sent[1] < now - LATELY_SECONDS:
            self._sent.popleft()
        while self._refused and self._refused[0] < self._sent[0]:
            self._refused.popleft()

    def refused(self, sent_at: float) -> None:
        self._refused.append(sent_at)
        self._decline.refused += 1

    def cut(self, now: float) -> None:
        if now < self._borne_until and len(self._refused) < self._borne * len(self._sent):
            return
        span = max(LATELY_SECONDS, now - self._sent[0])
        rate, admitted = self.rate(now), max(1, len(self._sent) - len(self._refused)) / span
        if rate * span > 10 * len(self._sent) or (self._searching and rate < 1.5 * self._rate):
            # After a burst, which is no sign of the rate that could be kept up.
            self._rate, self._cut_at, self._searching = min(CUT_AFTER_A_BURST * rate, admitted), now, True
        elif MARGIN * admitted < rate:
            self._rate, self._cut_at, self._searching = max(CUT * rate, MARGIN * admitted), now, False
        self._watch_for_decline(admitted, now)

    def _watch_for_decline(self, admitted: float, now: float) -> None:
        decline = self._decline
        if admitted > 1.1 * decline.admitted:
            self._decline = _Decline(admitted, admitted, now)
        elif admitted < 0.8 * decline.admitted and decline.at < self._sent[0]:
            decline.admitted, decline.at, decline.falls = admitted, now, decline.falls + 1
            if decline.falls == 1:  # That may be a limit which was lowered, and its refusals tell nothing.
                decline.sent = decline.refused = 0
        if self._decline.falls == FALLS:
            share = decline.refused / decline.sent
            self._borne, self._borne_until = min(0.9, share + 0.6 * math.sqrt(share)), now + BORNE_SECONDS
            self._rate, self._cut_at, self._searching = decline.peak, now, True
            self._decline = _Decline(0, 0, now)
