"""Sending a run's traces to the collector that the standard OTEL_* variables name."""

import asyncio
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from benchwright.redaction import Mask
from benchwright.results import Attempt
from benchwright.store.run import Run
from benchwright.text import clip, count

if TYPE_CHECKING:
    from benchwright.evaluation.otlp_client import Collector

REST_SECONDS = 60
"""How long a collector that has failed is left alone. Each further try could cost a whole time-out."""


def is_asked_for(environment: Mapping[str, str]) -> bool:
    """Raises ValueError if the variables ask for something other than OTLP over HTTP."""

    def read(*names: str) -> str:
        return next(filter(None, (environment.get(f"OTEL_{name}", "").strip().lower() for name in names)), "")

    exporters = {name.strip() for name in read("TRACES_EXPORTER").split(",")} - {""}
    endpoint = read("EXPORTER_OTLP_TRACES_ENDPOINT", "EXPORTER_OTLP_ENDPOINT")
    if read("SDK_DISABLED") == "true" or "none" in exporters or not (exporters or endpoint):
        return False
    if exporters and "otlp" not in exporters:
        raise ValueError(f"OTEL_TRACES_EXPORTER is {read('TRACES_EXPORTER')}, and only otlp is supported.")
    if (protocol := read("EXPORTER_OTLP_TRACES_PROTOCOL", "EXPORTER_OTLP_PROTOCOL")) not in ("", "http/protobuf"):
        raise ValueError(
            f"The OTLP protocol {protocol} is not supported. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf, "
            "and name the collector's HTTP endpoint, which is usually on port 4318."
        )
    if endpoint and not endpoint.startswith(("http://", "https://")):
        raise ValueError("The OTLP endpoint is not a web address. Write it as in http://127.0.0.1:4318.")
    return True


class TraceExport:
    """It keeps no queue that could overflow: traces wait in the journal until it is their turn."""

    def __init__(self, run: Run, hide: Mask) -> None:
        self._run, self._hide = run, hide
        self._collector: Collector | None = None
        self._turn = asyncio.Lock()
        self._lost = 0
        self._resting_until = 0.0
        self._fault: str | None = None
        try:
            self.wanted = is_asked_for(os.environ)
        except ValueError as unsupported:
            self.wanted, self._fault = False, str(unsupported)

    @property
    def warnings(self) -> list[str]:
        if not self._fault:
            return []
        lost = f"Up to {count(self._lost, 'trace')} of run {self._run.id} did not reach the OTLP collector"
        return [f"{lost if self._lost else 'No traces were exported'}. {clip(self._hide(self._fault), 400)}"]

    async def send(self, traces: int, read: Callable[[], Iterable[Attempt]]) -> None:
        """`read` gives that many attempts. Whatever goes wrong here ends as a warning."""
        async with self._turn:
            if time.monotonic() >= self._resting_until:
                try:
                    sending = self._sending(read())
                    # One request at a time, so that an interrupt waits for no more than that.
                    while (sent := await asyncio.to_thread(next, sending, None)) is not None:
                        traces -= sent
                except Exception as error:
                    self._fault = self._fault or str(error) or type(error).__name__
                    self._resting_until = time.monotonic() + REST_SECONDS
            self._lost += traces

    def close(self) -> None:
        if self._collector:
            self._collector.close()

    def _sending(self, attempts: Iterable[Attempt]) -> Iterator[int]:
        """After each request, how many more traces have arrived whole."""
        from benchwright.evaluation.otlp_client import Collector, Refused
        from benchwright.evaluation.otlp_spans import SpanMaker

        self._collector = self._collector or Collector()
        traces = map(SpanMaker(self._run, self._hide).spans, attempts)
        for spans, completed, begun in self._collector.divide(traces):
            try:
                self._collector.send(spans)
            except Refused as refusal:
                self._fault = self._fault or str(refusal)
                self._lost += min(refusal.spans, completed + begun)
            yield completed
