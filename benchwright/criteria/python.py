import time
from typing import Annotated, Any, ClassVar

from pydantic import Field, PositiveFloat, PrivateAttr

from benchwright.config.options import ConfigPath, Json
from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.textual import composed, excerpt
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed, scored, skipped
from benchwright.setting import Setting
from benchwright.text import to_json
from benchwright.workers.pool import FunctionName, WorkerPool

MAX_REASON = 10_000


class PythonCriterion(Criterion):
    """Calls `function(case)` in worker processes. It returns a bool, a score, None or {score, reason, label}."""

    is_opinion: ClassVar[bool] = True
    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ()
    waits: ClassVar[bool] = True
    operational: ClassVar[frozenset[str]] = Criterion.operational | {"python", "concurrency", "timeout"}

    function: FunctionName
    """`path/to/file.py:name` or `package.module:name`. It may be async."""
    params: dict[str, Json] = Field(default_factory=dict)
    """Passed on as `case["params"]`."""
    python: ConfigPath | None = None
    """The interpreter to run it with, such as .venv/bin/python. By default, Benchwright's own."""
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    """The most worker processes. Each takes one case at a time."""
    timeout: PositiveFloat = 60
    """Seconds that one case may take before its worker is ended."""

    _pool: WorkerPool = PrivateAttr()
    _code: str = PrivateAttr("")

    async def prepare(self, setting: Setting) -> None:
        self._pool = WorkerPool(self.function, self.python, setting.folder, setting.project, self.concurrency)
        setting.cleanup.push_async_callback(self._pool.close)
        self._code = await self._pool.start()

    def slots(self) -> int:
        return self.concurrency

    def identity(self, setting: Setting) -> Any:
        return self._code

    def evidence(self, subject: Subject) -> Any:
        return subject.outputs

    async def score(self, subject: Subject) -> Result:
        case = subject.case
        argument = {
            "id": case.id,
            "repetition": subject.repetition,
            "inputs": case.inputs,
            "references": case.references,
            "metadata": case.metadata,
            "outputs": composed(subject.outputs),
            "params": composed(self.params),
        }
        call = await self._pool.call(argument, self.timeout)
        span = subject.trace.begin(self.function, time.time() - call.seconds)
        span["seconds"] = round(call.seconds, 3)
        if call.printed:
            span["printed"] = call.printed
        if call.error:
            span["error"] = call.error
            raise CaseFailed(f"{self.function} failed. {call.error}")
        return self._result(call.value)

    def _result(self, value: Any) -> Result:
        fields = value if isinstance(value, dict) else {"score": value}
        score, reason, label = fields.get("score"), fields.get("reason"), fields.get("label")
        if (
            "score" not in fields
            or fields.keys() - {"score", "reason", "label"}
            or not (score is None or (isinstance(score, int | float) and 0 <= score <= 1))
            or not (isinstance(reason, str | None) and isinstance(label, str | None))
        ):
            raise CaseFailed(
                f"{self.function} returned {excerpt(to_json(value), 200)}. It must return a bool, a number from 0 "
                "to 1, None, or a dict with such a score and, as texts, a reason and a label."
            )
        reason = excerpt((reason or "").strip(), MAX_REASON) or f"{self.function} returned {score}."
        if score is None:
            return skipped(reason)
        return passed(score, reason) if isinstance(score, bool) and not label else scored(score, reason, label or None)
