"""Running a user's program once, so that neither it nor its children outlive the call."""

import asyncio
import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from benchwright.workers.pool import Call
from benchwright.workers.printed import PRINTED_BYTES, whole_lines

FLUSH_SECONDS = 0.5
"""How long the program's children, such as a `tee`, may go on writing after it has ended."""

# The guard leads the program's process group, and ends it once our pipe closes, as it does even after kill -9. It is
# told the program's id, in case that starts a group of its own. It is a shell because Python starts ten times slower.
_GUARD = 'trap "" HUP INT TERM; read id; read rest; [ -z "$id" ] || kill -s KILL -- "-$id"; kill -s KILL 0'


class _Listener(asyncio.SubprocessProtocol):
    def __init__(self, max_bytes: int) -> None:
        self.output, self.tail, self.printed_bytes = bytearray(), b"", 0
        self.overflowed = False
        self.over, self.drained = asyncio.Event(), asyncio.Event()
        self._max_bytes = max_bytes

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.tail, self.printed_bytes = (self.tail + data)[-PRINTED_BYTES:], self.printed_bytes + len(data)
        elif len(self.output) + len(data) > self._max_bytes:
            self.overflowed = True
            self.over.set()
        else:
            self.output += data

    def process_exited(self) -> None:
        self.over.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run_program(
    arguments: Sequence[str], stdin: str, folder: Path, environment: Mapping[str, str], timeout: float, megabytes: float
) -> Call:
    """The call's value is the program's standard output, and `printed` the end of its standard error."""
    listener = _Listener(int(megabytes * 2**20))
    try:
        status, seconds = await _guarded(listener, arguments, stdin, folder, environment, timeout)
    except (OSError, ValueError) as error:
        return Call(error=f"The program cannot be started: {getattr(error, 'strerror', None) or error}.")
    call = Call(printed=whole_lines(listener.tail, listener.printed_bytes), seconds=seconds)
    if listener.overflowed:
        call.error = f"The program wrote more than {megabytes:g} MB (max_output_mb), so it was ended."
    elif status is None:
        call.error = f"No result within {timeout:g} s (timeout), so the program was ended."
    elif status:
        last_words = call.printed.strip().rpartition("\n")[2]
        call.error = f"The program ended with {'signal' if status < 0 else 'exit status'} {abs(status)}. {last_words}"
        call.value = listener.output.decode(errors="replace")
    else:
        try:
            call.value = listener.output.decode("utf-8-sig")
        except UnicodeError as error:
            call.error = f"The program's output is not UTF-8: {error}."
    return call


async def _guarded(
    listener: _Listener,
    arguments: Sequence[str],
    stdin: str,
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
) -> tuple[int | None, float]:
    """The exit status, or None if the program had to be ended, and its seconds."""
    guard = subprocess.Popen(
        ["/bin/sh", "-c", _GUARD],
        env={},
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    assert guard.stdin
    groups, program, started = [guard.pid], None, time.monotonic()
    try:
        program, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: listener, *arguments, cwd=folder, env=environment, process_group=guard.pid
        )
        groups.append(program.get_pid())
        with suppress(BrokenPipeError):
            guard.stdin.write(b"%d\n" % program.get_pid())
        pipe = cast(asyncio.WriteTransport, program.get_pipe_transport(0))
        pipe.write(stdin.encode(errors="replace"))
        pipe.close()
        await _wait(listener.over, timeout)
        status, seconds = program.get_returncode(), time.monotonic() - started
        if status is not None:
            await _wait(listener.drained, FLUSH_SECONDS)
        return status, seconds
    finally:
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
        guard.stdin.close()
        guard.wait()
        if program:
            try:
                await _wait(listener.drained, FLUSH_SECONDS)
            finally:
                program.close()


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
