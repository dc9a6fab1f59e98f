"""A chat model as targets and judges use it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Protocol

from benchwright.config.endpoints import ModelOptions
from benchwright.errors import CaseFailed
from benchwright.models import structured
from benchwright.models.calls import Reply, Span, Trace, estimate_tokens
from benchwright.models.failures import Blame, RequestFailed
from benchwright.models.gateway import Gateway, Request
from benchwright.models.line import Line
from benchwright.models.structured import Shape
from benchwright.models.transport import Messages, Transport
from benchwright.redaction import without_secrets
from benchwright.text import as_text, digest

READINGS = 3
"""How often a judge is asked before an unreadable reply becomes an error."""
UNREADABLE_AT_FIRST = 15


class Cache(Protocol):
    def recall(self, key: str) -> tuple[str, str] | None:
        """The reply's text, and the model that gave it."""

    def remember(self, key: str, text: str, model: str) -> None: ...


def prompt_tokens(messages: Messages, params: dict[str, Any] | None = None) -> int:
    """Tools and a reply's schema are billed as part of the prompt."""
    texts = (as_text(message.get("content")) + as_text(message.get("tool_calls")) for message in messages)
    return sum(estimate_tokens(text) + 4 for text in texts) + (estimate_tokens(as_text(params)) if params else 0)


class ChatModel:
    def __init__(self, name: str, options: ModelOptions, gateway: Gateway) -> None:
        self.options = options
        self.transport = _transport(options)
        limit = options.params.get("max_completion_tokens", options.params.get("max_tokens"))
        served = [options.model, self.transport.address, options.params.get("api_base")]
        self.line = Line(
            f"model {name}",
            options,
            gateway.share_of(options.model, served, options.concurrency),
            tokens_per_minute=options.tokens_per_minute,
            price=self.transport.price,
            max_tokens=limit if isinstance(limit, int) and limit > 0 else None,
        )
        headers = without_secrets({"headers": options.headers})  # A proxy may choose the model by one.
        self.endpoint = digest([options.identity, options.params.get("api_base"), self.transport.address, headers])
        self.answered_as: set[str] = set()
        """The names under which the server has answered."""
        self.judged_as: set[str] = set()
        """The names under which the answers to `ask` were given, cached ones included."""
        self.cache: Cache | None = None
        self._gateway = gateway
        self._facts = Span(provider=self.transport.provider, asked=options.model)
        self._takes_schemas = True
        self._unreadable = 0
        self._asking: dict[str, asyncio.Event] = {}

    async def complete(self, messages: Messages, params: dict[str, Any], trace: Trace) -> Reply:
        """Never cached: a target may change while its config stays the same."""
        return await self._call(partial(self.transport.send, messages, params), messages, trace, params)

    def cache_key(self, messages: Messages, shape: type[Shape], repetition: int) -> str:
        return digest([self.endpoint, messages, structured.response_format(shape), repetition], 32)

    async def ask(self, messages: Messages, shape: type[Shape], trace: Trace, repetition: int) -> Shape:
        """A validated reply of the given shape. The same question is paid for once, and always gets one answer."""
        key = self.cache_key(messages, shape, repetition)
        while asked := self._asking.get(key):
            await asked.wait()
        if self.cache and (cached := self.cache.recall(key)):
            self._gateway.usage.cached += 1
            span = trace.begin(self.line.name, time.time())
            span.update({"request": messages, "reply": cached[0], "model": cached[1], "cached": True})
            span.update(self._facts)
            self.judged_as.add(cached[1])
            return structured.read(cached[0], shape)
        self._asking[key] = asyncio.Event()
        try:
            answer, reply = await self._until_readable(messages, shape, trace)
            self.judged_as.add(reply.model or "")
            if self.cache:
                self.cache.remember(key, reply.text, reply.model or "")
            return answer
        finally:
            self._asking.pop(key).set()

    async def _until_readable(self, messages: Messages, shape: type[Shape], trace: Trace) -> tuple[Shape, Reply]:
        asked = messages
        for _ in range(READINGS):
            reply = await self._call_for(asked, shape, trace)
            try:
                return structured.read(reply.text, shape), reply
            except structured.Unreadable as unreadable:
                fault = "it was cut off at the token limit" if reply.finish_reason == "length" else str(unreadable)
                trace.spans[-1]["error"] = f"Unreadable: {fault}."
                again = f"Your last reply could not be read: {fault}. Reply with one short JSON object only."
                asked = structured.with_note(messages, again)
        failure = f"The model's reply could not be read in {READINGS} tries: {fault}. It was: {reply.text}"
        self._unreadable += 1
        if not self.judged_as and self._unreadable >= UNREADABLE_AT_FIRST + self._gateway.patience:
            self._gateway.stop(f"{self.line.name} gave no readable reply for {self._unreadable} cases. {failure}")
        raise CaseFailed(failure)

    async def _call_for(self, messages: Messages, shape: type[Shape], trace: Trace) -> Reply:
        sent = list(messages)

        async def send() -> Reply:
            """Chooses as the request leaves, so that those in the queue learn from the first refusal."""
            if not self._takes_schemas:
                sent[:] = structured.with_schema(messages, shape)
                return await self.transport.send(sent, {})
            try:
                return await self.transport.send(messages, {"response_format": structured.response_format(shape)})
            except RequestFailed as failure:
                if not structured.refuses_schemas(str(failure)):
                    raise
                self._takes_schemas = False
                raise _SchemaRefused(str(failure), Blame.CASE) from None

        try:
            return await self._call(send, sent, trace)
        except _SchemaRefused:
            sent = list(messages)
            return await self._call(send, sent, trace)

    async def _call(
        self,
        send: Callable[[], Awaitable[Reply]],
        messages: Messages,
        trace: Trace,
        params: dict[str, Any] | None = None,
    ) -> Reply:
        request = Request(send, messages, prompt_tokens(messages, params), self._facts)
        if params and "tools" in params:
            request.facts = self._facts | Span(tools=[tool["function"]["name"] for tool in params["tools"]])
        reply = await self._gateway.call(self.line, request, trace)
        if reply.model:
            self.answered_as.add(reply.model)
        return reply


class _SchemaRefused(RequestFailed):
    pass


def _transport(options: ModelOptions) -> Transport:
    if options.base_url:
        from benchwright.models.direct import DirectTransport

        return DirectTransport(options, options.base_url)
    from benchwright.models.providers import LiteLLMTransport

    return LiteLLMTransport(options)
