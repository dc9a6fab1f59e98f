"""What one outside call yields: a reply, an entry in a trace, and usage."""

import os
from dataclasses import dataclass, field
from typing import Any, TypedDict


@dataclass(slots=True)
class Reply:
    text: str
    model: str | None = None
    """The model that answered, as the server names it."""
    tool_calls: list[Any] | None = None
    finish_reason: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    usd: float | None = 0
    """None where the price, or the number of tokens, is unknown."""


class Span(TypedDict, total=False):
    """One entry of a trace. Each try of a request is one."""

    step: str
    """`target`, or a criterion's name."""
    name: str
    """What was called."""
    started: float
    seconds: float
    request: Any
    reply: Any
    error: str
    printed: str
    """The end of what a Python function printed, or of what a program wrote to standard error."""
    traceparent: str
    """As it was sent to the target."""
    events: int
    first_event: float
    """Seconds until a streamed reply began."""
    provider: str
    asked: str
    """The model, as the config names it."""
    tools: list[str]
    """The names of those that the model was offered."""
    tool_calls: list[Any]
    finish_reason: str
    model: str
    tokens: int
    prompt_tokens: int
    """How many of `tokens` were sent."""
    usd: float | None
    cached: bool
    throttled: int
    """How often the request was turned away with "too many requests" before this."""


@dataclass(slots=True)
class Trace:
    """Where one step of one case notes its calls."""

    step: str
    spans: list[Span] = field(default_factory=list)
    id: str = field(default_factory=lambda: os.urandom(16).hex())

    def traceparent(self) -> str:
        """A W3C trace context that names a new span of this trace."""
        return f"00-{self.id}-{os.urandom(8).hex()}-01"

    def begin(self, name: str, started: float) -> Span:
        span = Span(step=self.step, name=name, started=round(started, 3))
        self.spans.append(span)
        return span


@dataclass(slots=True)
class Usage:
    calls: int = 0
    """Requests sent, retries included, less those that were throttled."""
    cached: int = 0
    tokens: int = 0
    usd: float | None = 0
    throttled: int = 0

    def add(self, reply: Reply) -> None:
        self.tokens += reply.prompt_tokens + reply.completion_tokens
        self.usd = None if self.usd is None or reply.usd is None else self.usd + reply.usd

    def include(self, other: "Usage") -> None:
        self.calls += other.calls
        self.cached += other.cached
        self.tokens += other.tokens
        self.throttled += other.throttled
        self.usd = None if self.usd is None or other.usd is None else self.usd + other.usd


def estimate_tokens(text: str) -> int:
    """Four bytes to a token is near the truth for English and, at three bytes a syllable, for Korean."""
    return len(text.encode(errors="replace")) // 4 + 1
