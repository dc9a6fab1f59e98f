"""An app behind a URL as the target."""

import json
from functools import partial
from typing import Annotated, Any, ClassVar, Literal
from urllib.parse import urlsplit

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, field_validator

from benchwright.config.endpoints import Endpoint, Headers, HttpUrl
from benchwright.config.options import Json
from benchwright.errors import UserError
from benchwright.models.calls import Reply, Trace
from benchwright.models.failures import Blame, RequestFailed, app_failure
from benchwright.models.gateway import Request
from benchwright.models.line import Line
from benchwright.redaction import without_secrets
from benchwright.setting import PlannedCall, Setting
from benchwright.targets.base import Outputs, Question, ReadyTarget, Target, only_inputs
from benchwright.templates import Template, as_url_part, check_templates
from benchwright.text import map_texts, texts_in


def _check_path(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except JMESPathError:
        advice = """Write it as in docs[0].text. A name with Korean or a hyphen goes in double quotes: '"답변"'."""
        raise ValueError(f"not a JMESPath expression. {advice}") from None
    return expression


class HttpTarget(Target, Endpoint, Headers):
    """Sends each case to a URL and reads the outputs from the reply."""

    revision: ClassVar[int] = 1

    url: Annotated[HttpUrl, AfterValidator(check_templates)]
    """`{{ key }}` stands for an input, percent-encoded."""
    method: Literal["GET", "POST", "PUT"] = "POST"
    body: Annotated[Json, AfterValidator(check_templates)] = None
    """Sent as JSON, with `{{ key }}` for an input. Without it, POST and PUT send all the inputs."""
    outputs: dict[str, Annotated[str, AfterValidator(_check_path)]] | None = None
    """For each output, a JMESPath into the JSON reply. Without it, the whole reply is the `response`."""

    @field_validator("url")
    @classmethod
    def _keep_data_out_of_the_host(cls, url: str) -> str:
        if "{" in urlsplit(url).netloc:
            raise ValueError("an input can fill the path and the query, but not the host.")
        return url

    async def prepare(self, setting: Setting) -> ReadyTarget:
        from benchwright.models.web import WebClient

        url = Template(self.url, as_url_part)
        templates = {source: Template(source) for source in texts_in(self.body)}
        in_body = [key for template in templates.values() for key in template.keys]
        if problems := only_inputs(url.keys, setting, "url") + only_inputs(in_body, setting, "body"):
            raise UserError(*problems)
        if not (url.keys or in_body) and (self.method == "GET" or self.body is not None):
            raise UserError("would send every case the same request. Put an input in its url or body, as {{ query }}.")
        web = WebClient(self.url, self.headers, app_failure)
        setting.cleanup.push_async_callback(web.close)
        line = Line(f"the app at {urlsplit(self.url).netloc.rpartition('@')[2]}", self)

        async def send(address: str, body: Any, outputs: Outputs) -> Reply:
            text = await web.request(self.method, address, body)
            outputs.update(self._read(text))
            return Reply(text)

        def fill(question: Question) -> tuple[str, Any]:
            body = map_texts(self.body, lambda source: templates[source].value(question.inputs))
            return url.text(question.inputs), question.inputs if body is None and self.method != "GET" else body

        def plan(question: Question) -> PlannedCall:
            fill(question)
            return PlannedCall()

        async def answer(question: Question, trace: Trace) -> Outputs:
            address, body = fill(question)
            outputs: Outputs = {}
            shown = {"method": self.method, "url": address, "body": body}
            await setting.gateway.call(line, Request(partial(send, address, body, outputs), shown), trace)
            return outputs

        return ReadyTarget(
            answer,
            identity=without_secrets(self.model_dump(exclude=set(Endpoint.model_fields))),
            concurrency=self.concurrency,
            outputs=list(self.outputs or ["response"]),
            plan=plan,
        )

    def _read(self, text: str) -> Outputs:
        if not self.outputs:
            return {"response": text}
        try:
            reply = json.loads(text, parse_constant=str)
            outputs = {name: jmespath.search(path, reply) for name, path in self.outputs.items()}
        except JMESPathError as error:
            raise RequestFailed(f"The outputs cannot be read from the reply: {error}", Blame.UNCLEAR) from None
        except ValueError:
            raise RequestFailed(f"The reply is not JSON: {text}", Blame.UNCLEAR, passing=True) from None
        # A path that finds nothing may be mistyped, so a criterion that reads it gets an error and not an empty answer.
        if not (outputs := {name: value for name, value in outputs.items() if value is not None}):
            paths = ", ".join(self.outputs.values())
            raise RequestFailed(f"The reply has nothing at {paths}: {text}", Blame.UNCLEAR)
        return outputs
