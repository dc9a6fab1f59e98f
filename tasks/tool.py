"""What makes a function one of our Prefect tasks."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State, TaskRun

from benchwright.errors import Stopped, UserError

P = ParamSpec("P")
R = TypeVar("R")

RETRY_SECONDS = [0.5, 2.0]


def tool(
    name: str, *, at_once: int, run_name: str | None = None
) -> Callable[[Callable[P, Coroutine[Any, Any, R]]], Callable[P, Coroutine[Any, Any, R]]]:
    """A retried task, of which one process runs at most `at_once`.

    The retry is for what kills a whole task. Requests are retried by the gateway alone. The limit is kept here and
    not on the server, where a killed process would go on holding its slots.
    """

    def decorate(function: Callable[P, Coroutine[Any, Any, R]]) -> Callable[P, Coroutine[Any, Any, R]]:
        retried = task(
            name=name,
            task_run_name=run_name or name,
            retries=len(RETRY_SECONDS),
            retry_delay_seconds=RETRY_SECONDS,
            retry_condition_fn=_may_pass,
            cache_policy=NO_CACHE,
            persist_result=False,
        )(function)
        limits: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore] = WeakKeyDictionary()

        @wraps(function)
        async def limited(*args: P.args, **kwargs: P.kwargs) -> R:
            async with limits.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(at_once)):
                return await retried(*args, **kwargs)

        return limited

    return decorate


def _may_pass(task: Task[..., Any], task_run: TaskRun, state: State[Any]) -> bool:
    return not isinstance(state.data, UserError | Stopped)
