"""Worker processes for one of the user's functions: a hang can be ended, and a crash costs one call."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from benchwright.environment import USER_ENVIRONMENT
from benchwright.errors import Problem, UserError
from benchwright.text import to_json
from benchwright.workers.printed import PRINTED_BYTES, whole_lines

LOAD_SECONDS = 300
MAX_RESULT_BYTES = 32 * 2**20


def _function_name(reference: str) -> str:
    if not re.fullmatch(r".+:[\w.]+", reference):
        raise ValueError('must name a file and a function in it, as in "app/agent.py:answer".')
    return reference


FunctionName = Annotated[str, AfterValidator(_function_name)]


@dataclass(slots=True)
class Call:
    value: Any = None
    error: str | None = None
    printed: str = ""
    seconds: float = 0


class _Worker:
    def __init__(self, command: list[str], folders: list[str]) -> None:
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._socket, theirs = socket.socketpair()
        lifeline, self._lifeline = os.pipe()
        try:
            self._process = subprocess.Popen(
                [*command, str(theirs.fileno()), str(lifeline), *folders],
                cwd=folders[0],
                env=USER_ENVIRONMENT | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=(theirs.fileno(), lifeline),
                start_new_session=True,
            )
        finally:
            theirs.close()
            os.close(lifeline)
        self.alive = True

    async def load(self) -> Call:
        self._reader, self._writer = await asyncio.open_connection(sock=self._socket, limit=MAX_RESULT_BYTES)
        return await self.exchange(b"", LOAD_SECONDS)

    async def exchange(self, request: bytes, timeout: float) -> Call:
        started = time.monotonic()
        try:
            async with asyncio.timeout(timeout):
                self._writer.write(request)
                call = Call(**json.loads(await self._reader.readuntil(), parse_constant=str))
        except TimeoutError:
            self.end()
            call = Call(error=f"No result within {timeout:g} s (timeout), so the worker was ended.")
        except asyncio.LimitOverrunError:
            self.end()
            call = Call(error=f"The result is larger than {MAX_RESULT_BYTES // 2**20} MB.")
        except (asyncio.IncompleteReadError, OSError):
            with suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(self._process.wait, 2)
            status = self.end()
            call = Call(
                error=f"The worker process ended with {'signal' if status < 0 else 'exit status'} {abs(status)}."
            )
        call.seconds, call.printed = time.monotonic() - started, self._take_printed()
        return call

    def end(self) -> int:
        if self.alive:
            self.alive = False
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            os.close(self._lifeline)
        return self._process.wait()

    async def close(self, grace: float = 0) -> None:
        """Within the grace it ends by itself, so that the user's exit handlers can flush what they hold."""
        getattr(self, "_writer", self._socket).close()
        deadline = time.monotonic() + grace
        while self._process.poll() is None and time.monotonic() < deadline:
            await asyncio.sleep(0.005)
        self.end()
        self._log.close()

    def _take_printed(self) -> str:
        size = os.fstat(self._log.fileno()).st_size
        if not size:
            return ""
        tail = os.pread(self._log.fileno(), PRINTED_BYTES, max(0, size - PRINTED_BYTES))
        self._log.truncate(0)
        return whole_lines(tail, size)


class WorkerPool:
    def __init__(self, function: str, python: Path | None, folder: Path, project: Path, size: int) -> None:
        self._function, self._folder = function, folder
        self._python = str(python.absolute()) if python else sys.executable
        self._folders = [str(folder.absolute()), str(project)]
        self._slots = asyncio.Semaphore(size)
        self._idle: list[_Worker] = []

    async def start(self) -> str:
        """Loads the function in a first worker, and returns a fingerprint of its code."""
        file = self._function.rpartition(":")[0]
        if file.endswith(".py") and not (self._folder / file).is_file():
            raise UserError(Problem(f"there is no file {self._folder / file}.", ("function",)))
        try:
            call = await self._use(self._spawn(), None, 0)
        except OSError as error:
            raise UserError(Problem(f"cannot run {self._python}: {error.strerror}.", ("python",))) from None
        if call.error:
            raise UserError(Problem(f"cannot be loaded. {call.error} {call.printed[-500:]}".strip(), ("function",)))
        return str(call.value)

    async def call(self, argument: Any, timeout: float) -> Call:
        request = to_json(argument).encode() + b"\n"
        async with self._slots:
            if not self._idle and (loading := await self._use(self._spawn(), None, 0)).error:
                return loading
            return await self._use(self._idle.pop(), request, timeout)

    async def close(self) -> None:
        await asyncio.gather(*(worker.close(grace=2) for worker in self._idle))
        self._idle.clear()

    def _spawn(self) -> _Worker:
        return _Worker([self._python, str(Path(__file__).with_name("worker.py")), self._function], self._folders)

    async def _use(self, worker: _Worker, request: bytes | None, timeout: float) -> Call:
        """Without a request, waits for the worker to load. Afterwards the worker is idle or gone."""
        usable = False
        try:
            call = await (worker.exchange(request, timeout) if request else worker.load())
            usable = worker.alive and bool(request or not call.error)
            return call
        finally:
            if usable:
                self._idle.append(worker)
            else:
                await worker.close()
