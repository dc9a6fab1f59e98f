"""A Python function as the target."""

import time
from typing import Annotated, ClassVar

from pydantic import Field, PositiveFloat

from benchwright.config.options import ConfigPath
from benchwright.errors import CaseFailed
from benchwright.models.calls import Trace
from benchwright.setting import Setting
from benchwright.targets.base import Outputs, Question, ReadyTarget, Target
from benchwright.workers.pool import FunctionName, WorkerPool


class PythonTarget(Target):
    """Calls `function(inputs)` in worker processes. It returns the response, or a dict of outputs."""

    revision: ClassVar[int] = 1

    function: FunctionName
    """`path/to/file.py:name` or `package.module:name`. It may be async."""
    python: ConfigPath | None = None
    """The interpreter to run it with, such as .venv/bin/python. By default, Benchwright's own."""
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    """The most worker processes. Each takes one case at a time."""
    timeout: PositiveFloat = 300
    """Seconds that one case may take before its worker is ended."""

    async def prepare(self, setting: Setting) -> ReadyTarget:
        pool = WorkerPool(self.function, self.python, setting.folder, setting.project, self.concurrency)
        setting.cleanup.push_async_callback(pool.close)
        code = await pool.start()

        async def answer(question: Question, trace: Trace) -> Outputs:
            call = await pool.call(question.inputs, self.timeout)
            span = trace.begin(self.function, time.time() - call.seconds)
            span["seconds"] = round(call.seconds, 3)
            if call.printed:
                span["printed"] = call.printed
            if call.error or call.value is None:
                span["error"] = call.error or "The function returned None."
                raise CaseFailed(span["error"])
            return call.value if isinstance(call.value, dict) else {"response": call.value}

        return ReadyTarget(answer, identity=[self.function, str(self.python), code], concurrency=self.concurrency)
