"""Stopping a flow run's calls when it is cancelled, whoever started it."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from uuid import UUID

from prefect.client.orchestration import get_client
from prefect.exceptions import Abort
from prefect.runtime import flow_run
from prefect.states import Cancelled

from benchwright.environment import poll_seconds

CANCELLED = "Cancelled. What was finished is kept, and a run with `resume` goes on."


def _on_sigterm(handler: Callable[[], object]) -> None:
    """The handler that Prefect has set would raise in the middle of whatever is running."""
    if threading.current_thread() is threading.main_thread():
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, handler)


@asynccontextmanager
async def cancellable() -> AsyncIterator[None]:
    """Raises Abort once cancelled. Prefect itself stops only the processes that a runner or a worker has started."""
    task, own = asyncio.current_task(), UUID(flow_run.id)
    assert task is not None
    ending = False

    def cancel() -> None:
        """The runner's signal and the watch both report one cancellation. The second would turn it into a crash."""
        if not ending and not task.cancelling():
            task.cancel()

    _on_sigterm(cancel)

    async def watch() -> None:
        await asyncio.sleep(poll_seconds())
        while not await _is_cancelled(own):
            await asyncio.sleep(poll_seconds())
        cancel()

    watching = asyncio.create_task(watch())
    try:
        yield
    except asyncio.CancelledError:
        if not await _is_cancelled(own):
            raise
        ending = True
        task.uncancel()
        async with get_client() as client:
            await client.set_flow_run_state(own, Cancelled(message=CANCELLED), force=True)
        raise Abort(CANCELLED) from None
    finally:
        watching.cancel()


async def _is_cancelled(own: UUID) -> bool:
    with suppress(Exception):  # A run outlives its server.
        async with asyncio.timeout(5), get_client() as client:
            state = (await client.read_flow_run(own)).state
            return bool(state and (state.is_cancelling() or state.is_cancelled()))
    return False
