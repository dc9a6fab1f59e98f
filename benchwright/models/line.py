"""The gateway's state for one model or one HTTP target."""

import asyncio
from dataclasses import dataclass

from benchwright.config.endpoints import Endpoint, Price
from benchwright.models.calls import Reply
from benchwright.models.pace import Pace
from benchwright.models.share import Share

FIRST_CALLS = 4
"""Requests in flight until one succeeds, so that a wrong key costs a few calls and not a few hundred."""
FIRST_SECONDS = 2
"""Refusals come quickly. After this long, the server is taken to be merely slow."""
OPENING_SECONDS = 0.1
GUESSED_COMPLETION_TOKENS = 200


@dataclass(slots=True)
class Forecast:
    tokens: int
    usd: float
    blind: bool
    """Nothing is known yet about the length of this model's replies."""


class Line:
    def __init__(
        self,
        name: str,
        options: Endpoint,
        share: Share,
        *,
        tokens_per_minute: int | None = None,
        price: Price | None = None,
        max_tokens: int | None = None,
    ) -> None:
        self.name = name
        self.options = options
        self.share = share
        self.price = price
        self.max_tokens = max_tokens
        self.pace = Pace(options.requests_per_minute, tokens_per_minute)
        self.turn = asyncio.Lock()
        self.slots = asyncio.Semaphore(min(FIRST_CALLS, options.concurrency))
        self.replies = 0
        self.failures_in_a_row = 0
        self.throttled_since: float | None = None
        self._held_back = max(0, options.concurrency - FIRST_CALLS)
        self._opening: asyncio.TimerHandle | None = None
        self._most_tokens = 0
        self._most_usd = 0.0

    def forecast(self, prompt_tokens: int) -> Forecast:
        """On the high side: as long and as dear as any reply so far, and with `max_tokens` as long as it allows."""
        completion_tokens = self.max_tokens or self._most_tokens or GUESSED_COMPLETION_TOKENS
        usd = max(self.price.of(prompt_tokens, completion_tokens), self._most_usd) if self.price else 0
        return Forecast(prompt_tokens + completion_tokens, usd, blind=bool(usd) and not self.replies)

    def sending(self) -> None:
        if self._held_back and not self._opening:
            self._opening = asyncio.get_running_loop().call_later(FIRST_SECONDS, self._open)

    def answered(self, reply: Reply) -> None:
        self.replies += 1
        self.failures_in_a_row, self.throttled_since = 0, None
        self._most_tokens = max(self._most_tokens, reply.completion_tokens)
        self._most_usd = max(self._most_usd, reply.usd or 0)
        self._open()

    def _open(self) -> None:
        """One by one, so that a server which cannot take them all says so before most have left."""
        for slot in range(self._held_back):
            asyncio.get_running_loop().call_later(OPENING_SECONDS * slot / self._held_back, self.slots.release)
        self._held_back = 0
