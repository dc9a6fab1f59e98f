"""The one way out, for models and HTTP targets alike: limits, retries, the budget and the trace."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from benchwright.config.endpoints import BudgetOptions
from benchwright.errors import Stopped
from benchwright.models.budget import Budget
from benchwright.models.calls import Reply, Span, Trace, Usage
from benchwright.models.failures import Blame, RequestFailed, Throttled
from benchwright.models.line import Forecast, Line
from benchwright.models.share import Share
from benchwright.redaction import Mask
from benchwright.text import clip, digest

MAX_THROTTLED_SECONDS = 600
FAILURES_AT_FIRST = 5
"""Cases in a row that must fail, on a server that has never answered, for the run to stop."""
FAILURES_LATER = 50
HANDOVER_TURNS = 2
"""Of the event loop, in which the next request takes a slot and leaves. The work on a reply can wait for that."""


@dataclass(slots=True)
class Request:
    send: Callable[[], Awaitable[Reply]]
    shown: Any
    """What the trace keeps of it."""
    prompt_tokens: int = 0
    facts: Span = field(default_factory=Span)
    """What else the trace keeps of a try. `send` may change it."""
    throttled: int = 0
    sent_at: float = 0


class Gateway:
    def __init__(self, budget: BudgetOptions, hide: Mask) -> None:
        self.usage = Usage()
        self.stopped: str | None = None
        self.patience = 0
        """Failures to expect besides, because a resumed run asks again what failed before."""
        self.budget = Budget(budget)
        self._hide = hide
        self._stopping = asyncio.Event()
        self._shares: list[Share] = []
        self._keeper: Callable[[Share], None] | None = None

    def share_of(self, title: str, identity: Any, slots: int) -> Share:
        """Where a config names the same thing twice, each has limits of its own."""
        key = digest(identity, 8)
        before = sum(share.key.startswith(key) for share in self._shares)
        self._shares.append(share := Share(f"{key}-{before + 1}" if before else key, title, slots))
        if self._keeper:
            self._keeper(share)
        return share

    def share_limits(self, keeper: Callable[[Share], None]) -> None:
        """`keeper` gets each share, now and from now on, and says how much of it may be used."""
        self._keeper = keeper
        for share in self._shares:
            keeper(share)

    async def call(self, line: Line, request: Request, trace: Trace) -> Reply:
        """Raises RequestFailed when this request is lost, and Stopped when all are."""
        retries = 0
        while True:
            try:
                async with line.slots:
                    reply = await self._until_admitted(line, request, trace)
                for _ in range(HANDOVER_TURNS):
                    await asyncio.sleep(0)
                return reply
            except RequestFailed as failure:
                if not failure.passing or retries == line.options.retries:
                    self._give_up(line, failure)
                    raise
                await self._sleep(min(failure.wait or _backoff(retries), MAX_THROTTLED_SECONDS))
                retries += 1

    async def _until_admitted(self, line: Line, request: Request, trace: Trace) -> Reply:
        """A throttled request keeps its slot while it waits, or the next one would run into the same wall."""
        while True:
            try:
                return await self._within_budget(line, request, trace)
            except Throttled as refusal:
                now = time.monotonic()
                line.pace.refused(request.sent_at, now, refusal.wait)
                line.throttled_since = line.throttled_since or now
                wait = refusal.wait or _backoff(request.throttled)
                if now + wait - line.throttled_since > MAX_THROTTLED_SECONDS:
                    minutes = MAX_THROTTLED_SECONDS // 60
                    raise self.stop(f"{line.name} takes no request for over {minutes} minutes: {refusal}") from None
                request.throttled += 1
                await self._sleep(wait)

    async def _within_budget(self, line: Line, request: Request, trace: Trace) -> Reply:
        async with line.turn:
            await self._until_free(line)
            forecast = line.forecast(request.prompt_tokens)
            line.share.enter()
            try:
                reserved = await self.budget.reserve(forecast.usd, alone=forecast.blind)
            except BaseException as error:
                line.share.leave()
                if isinstance(error, Stopped):
                    raise self.stop(str(error)) from None
                raise
            request.sent_at = time.monotonic()
            line.pace.sent(request.sent_at, forecast.tokens)
        calls, usd = 1, 0.0
        try:
            reply = await self._traced(line, request, trace, forecast)
            usd = forecast.usd if reply.usd is None else reply.usd
            return reply
        except Throttled:
            calls = 0
            self.usage.throttled += 1
            raise
        except RequestFailed as failure:
            usd = forecast.usd if isinstance(failure.__cause__, TimeoutError) else 0  # It may be billed all the same.
            raise
        finally:
            line.share.leave()
            self.usage.calls += calls
            self.budget.settle(reserved, calls, usd)

    async def _until_free(self, line: Line) -> None:
        """In steps, since a reply may bring the turn forward."""
        share = line.share
        while True:
            self.raise_if_stopped()
            share.last_wanted = now = time.monotonic()
            if share.is_full:
                await share.changed(0.25)
                continue
            line.pace.part = share.allowed / share.slots
            if (delay := line.pace.delay(now)) <= 0:
                return
            await self._sleep(min(delay, 0.25))

    async def _traced(self, line: Line, request: Request, trace: Trace, forecast: Forecast) -> Reply:
        started = time.time()
        line.sending()
        try:
            try:
                async with asyncio.timeout(line.options.timeout):
                    reply = await request.send()
            except TimeoutError as timeout:
                late = f"No reply within {line.options.timeout:g} s (timeout)."
                raise RequestFailed(late, Blame.UNCLEAR, passing=True) from timeout
        except RequestFailed as failure:
            failure.args = (clip(" ".join(self._hide(str(failure)).split()), 500),)
            if not isinstance(failure, Throttled):
                _span(line, request, trace, started)["error"] = str(failure)
            raise

        tokens = reply.prompt_tokens + reply.completion_tokens
        line.answered(reply)
        line.pace.accepted(tokens - forecast.tokens if tokens else 0)
        self.usage.add(reply)
        span = _span(line, request, trace, started)
        span["reply"] = reply.text
        if reply.model is not None:
            span.update({"model": reply.model, "tokens": tokens, "prompt_tokens": reply.prompt_tokens})
            span["usd"] = reply.usd
        if reply.tool_calls:
            span["tool_calls"] = reply.tool_calls
        if reply.finish_reason not in (None, "stop"):
            span["finish_reason"] = reply.finish_reason
        return reply

    def _give_up(self, line: Line, failure: RequestFailed) -> None:
        if failure.blame is Blame.SERVER:
            raise self.stop(f"{line.name} refuses: {failure}")
        if failure.blame is Blame.UNCLEAR:
            line.failures_in_a_row += 1
            if line.failures_in_a_row >= self.patience + (FAILURES_LATER if line.replies else FAILURES_AT_FIRST):
                self.stop(f"{line.name} failed on {line.failures_in_a_row} cases in a row: {failure}")

    def stop(self, reason: str) -> Stopped:
        self.stopped = self.stopped or clip(self._hide(reason), 700)
        self._stopping.set()
        return Stopped(self.stopped)

    def raise_if_stopped(self) -> None:
        if self.stopped:
            raise Stopped(self.stopped)

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopping.wait()
        self.raise_if_stopped()


def _span(line: Line, request: Request, trace: Trace, started: float) -> Span:
    span = trace.begin(line.name, started)
    span["seconds"], span["request"] = round(time.time() - started, 3), request.shown
    span.update(request.facts)
    if request.throttled:
        span["throttled"], request.throttled = request.throttled, 0
    return span


def _backoff(earlier: int) -> float:
    return min(20.0, 0.5 * 2.0 ** min(earlier, 6)) * random.uniform(0.5, 1)
