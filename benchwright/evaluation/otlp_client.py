"""The way to an OTLP collector: the SDK's exporter, which says neither why a request failed nor what was rejected."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import SpanExportResult

from benchwright.models.web import LOOPBACK
from benchwright.text import count

MOST_SPANS = 512
MOST_CHARACTERS = 1_000_000


class Refused(Exception):
    """The collector works, but did not take some spans."""

    def __init__(self, message: str, spans: int) -> None:
        super().__init__(message)
        self.spans = spans


class Collector:
    def __init__(self) -> None:
        named = os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT")
        address = urlsplit(named or "http://localhost:4318")
        self._place = address.netloc.rpartition("@")[2]
        self._advice = " Port 4317 is usually for gRPC, and 4318 for HTTP." if address.port == 4317 else ""
        self._response: requests.Response | None = None
        session = requests.Session()
        session.trust_env = address.hostname not in LOOPBACK
        session.hooks["response"].append(self._note)
        self._exporter = OTLPSpanExporter(session=session)

    def close(self) -> None:
        self._exporter.shutdown()  # type: ignore[no-untyped-call]

    def divide(self, traces: Iterable[list[ReadableSpan]]) -> Iterator[tuple[list[ReadableSpan], int, bool]]:
        """Each request's spans, how many traces they complete, and whether they begin one more."""
        spans: list[ReadableSpan] = []
        completed = size = 0
        for trace in traces:
            for number, span in enumerate(trace):
                if len(spans) >= MOST_SPANS or size >= MOST_CHARACTERS:
                    yield spans, completed, number > 0
                    spans, completed, size = [], 0, 0
                spans.append(span)
                size += sum(len(value) for value in (span.attributes or {}).values() if isinstance(value, str))
            completed += 1
        if spans:
            yield spans, completed, False

    def send(self, spans: list[ReadableSpan]) -> None:
        """Raises Refused, or ConnectionError if the next request would fail too."""
        response = self._post(spans)
        if response.status_code == 413 and len(spans) > 1:
            return self._send_halves(spans)
        if response.status_code >= 300:
            answered = f"{self._place} answered HTTP {response.status_code}."
            raise Refused(answered, len(spans)) if response.status_code in (400, 413) else ConnectionError(answered)
        with suppress(DecodeError):
            partial = ExportTraceServiceResponse.FromString(response.content).partial_success
            if rejected := partial.rejected_spans:
                raise Refused(f"{self._place} rejected {count(rejected, 'span')}: {partial.error_message}", rejected)
        return None

    def _send_halves(self, spans: list[ReadableSpan]) -> None:
        refusals = []
        for half in (spans[: len(spans) // 2], spans[len(spans) // 2 :]):
            try:
                self.send(half)
            except Refused as refusal:
                refusals.append(refusal)
        if refusals:
            raise Refused(str(refusals[0]), sum(refusal.spans for refusal in refusals))

    def _post(self, spans: list[ReadableSpan]) -> requests.Response:
        self._response = None
        sent = self._exporter.export(spans) is SpanExportResult.SUCCESS
        if self._response is None or (self._response.status_code < 300 and not sent):
            raise ConnectionError(f"{self._place} gave no answer.{self._advice}")
        return self._response

    def _note(self, response: requests.Response, **_: Any) -> None:
        self._response = response
