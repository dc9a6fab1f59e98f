"""An app behind a URL as the target."""

import time
from contextlib import aclosing
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, field_validator

from benchwright.config.endpoints import Endpoint, Headers, HttpUrl
from benchwright.config.options import Json
from benchwright.errors import CaseFailed, UserError
from benchwright.models.calls import Reply, Span, Trace
from benchwright.models.failures import app_failure
from benchwright.models.gateway import Request
from benchwright.models.line import Line
from benchwright.redaction import without_secrets
from benchwright.setting import PlannedCall, Setting
from benchwright.targets.base import Outputs, Question, ReadyTarget, Target, only_inputs, template_in
from benchwright.targets.outputs import OutputPaths, read_outputs
from benchwright.targets.sse import read_events
from benchwright.targets.streams import Stream
from benchwright.templates import Template, as_url_part, check_templates
from benchwright.text import as_text, map_texts, texts_in

_FRAMING = ("host", "content-length", "transfer-encoding", "connection")


class HttpTarget(Target, Endpoint, Headers):
    """Sends each case to a URL and reads the outputs from the reply."""

    revision: ClassVar[int] = 1

    url: Annotated[HttpUrl, AfterValidator(check_templates)]
    """`{{ key }}` stands for an input, percent-encoded."""
    method: Literal["GET", "POST", "PUT"] = "POST"
    body: Annotated[Json, AfterValidator(check_templates)] = None
    """Sent as JSON, with `{{ key }}` for an input. Without it, POST and PUT send all the inputs."""
    outputs: OutputPaths | None = None
    """For each output, a JMESPath into the JSON reply, or into each event of a stream. Without it, the whole reply is
    the `response`."""
    until: str | None = None
    """The name, `type` or data of the event that ends a streamed reply. One that ends without it is an error."""

    @field_validator("url")
    @classmethod
    def _keep_data_out_of_the_host(cls, url: str) -> str:
        if "{" in urlsplit(url).netloc:
            raise ValueError("an input can fill the path and the query, but not the host.")
        return url

    @field_validator("headers")
    @classmethod
    def _keep_data_out_of_the_framing(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if template_in(value) and name.lower() in _FRAMING:
                raise ValueError(f"an input cannot fill {name}, which decides how the request is delivered.")
        return headers

    async def prepare(self, setting: Setting) -> ReadyTarget:
        from benchwright.models.web import WebClient, read_chunks, read_text

        url = Template(self.url, as_url_part)
        templates = {source: Template(source) for source in texts_in(self.body)}
        headers = {name: template for name, value in self.headers.items() if (template := template_in(value))}
        named = {
            "url": url.keys,
            "body": [key for template in templates.values() for key in template.keys],
            "headers": [key for template in headers.values() for key in template.keys],
        }
        if problems := [problem for option, keys in named.items() for problem in only_inputs(keys, setting, option)]:
            raise UserError(*problems)
        if not any(named.values()) and (self.method == "GET" or self.body is not None):
            raise UserError("would send every case the same request. Put an input in its url or body, as {{ query }}.")
        web = WebClient(self.url, self.headers, app_failure)
        setting.cleanup.push_async_callback(web.close)
        parts = urlsplit(self.url)
        host = parts.netloc.rpartition("@")[2]
        line = Line(f"the app at {host}", self, setting.gateway.share_of("app", [host, parts.path], self.concurrency))

        async def send(filled: _Filled, trace: Trace, facts: Span, outputs: Outputs) -> Reply:
            facts.pop("first_event", None)
            facts.pop("events", None)
            facts["traceparent"], started = trace.traceparent(), time.monotonic()
            sent = filled.headers | {"traceparent": facts["traceparent"]}
            async with web.open(self.method, filled.url, filled.body, sent) as response:
                if response.content_type != "text/event-stream":
                    outputs.update(read_outputs(self.outputs, text := await read_text(response)))
                    return Reply(text)
                stream = Stream(self.until)
                async with aclosing(read_events(read_chunks(response))) as events:
                    async for event in events:
                        facts.setdefault("first_event", round(time.monotonic() - started, 3))
                        facts["events"] = facts.get("events", 0) + 1
                        if stream.ends_with(event):
                            break
            outputs.update(stream.outputs(self.outputs))
            return Reply(as_text(outputs if self.outputs else outputs["response"]))

        def fill(question: Question) -> _Filled:
            body = map_texts(self.body, lambda source: templates[source].value(question.inputs))
            return _Filled(
                url.text(question.inputs),
                question.inputs if body is None and self.method != "GET" else body,
                {name: _header(name, template.text(question.inputs)) for name, template in headers.items()},
            )

        def plan(question: Question) -> PlannedCall:
            fill(question)
            return PlannedCall()

        async def answer(question: Question, trace: Trace) -> Outputs:
            filled, facts = fill(question), Span()
            outputs: Outputs = {}
            shown = {"method": self.method, "url": filled.url, "body": filled.body}
            request = Request(partial(send, filled, trace, facts, outputs), shown, facts=facts)
            await setting.gateway.call(line, request, trace)
            return outputs

        return ReadyTarget(
            answer,
            identity=without_secrets(self.model_dump(exclude=set(Endpoint.model_fields))),
            concurrency=self.concurrency,
            outputs=list(self.outputs or ["response"]),
            plan=plan,
        )


class _Filled(NamedTuple):
    url: str
    body: Any
    headers: dict[str, str]


def _header(name: str, value: str) -> str:
    if not value.isprintable():
        raise CaseFailed(
            f"The header {name} cannot carry this case's line break or control character. "
            "Encode the input, as in {{ query | urlencode }}, or send it in the body."
        )
    return value.strip()
