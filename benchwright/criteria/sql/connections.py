"""A criterion's databases: how many queries are under way, and what happens when a database fails."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from benchwright.criteria.sql.opening import open_database
from benchwright.criteria.sql.query import Database, DatabaseFailed, Limits
from benchwright.errors import CaseFailed
from benchwright.models.gateway import Gateway

T = TypeVar("T")

FAILURES_IN_A_ROW = 10
GRACE_SECONDS = 30
FIRST_WAIT = 0.5


class Connections:
    def __init__(self, folder: Path, gateway: Gateway, concurrency: int, retries: int) -> None:
        self._folder, self._gateway, self._retries = folder, gateway, retries
        self._slots = asyncio.Semaphore(concurrency)
        self._opened: dict[str, Database] = {}
        self._failures = 0
        self._stopped = False

    def open(self, address: str) -> Database:
        if address not in self._opened:
            self._opened[address] = open_database(address, self._folder)
        return self._opened[address]

    def close(self) -> None:
        for database in self._opened.values():
            database.close()

    async def use(self, database: Database, limits: Limits, work: Callable[[], T], queries: int) -> T:
        """Does the work in a thread, and again if the database was at fault."""
        async with self._slots:
            for tried in range(self._retries + 1):
                if self._stopped:
                    self._gateway.raise_if_stopped()
                await asyncio.sleep(FIRST_WAIT * 2 ** min(tried - 1, 5) if tried else 0)
                try:
                    async with asyncio.timeout(queries * limits.timeout + GRACE_SECONDS):
                        done = await _in_thread(work)
                    self._failures = 0
                    return done
                except DatabaseFailed as error:
                    fault = f"Cannot read {database.name}: {error}."
                except TimeoutError:
                    fault = f"{database.name} neither answers nor lets a query be cancelled."
                    limits.cancel()
                    break
                except asyncio.CancelledError:
                    limits.cancel()
                    raise
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW + self._gateway.patience:
            self._stopped = True
            self._gateway.stop(f"{self._failures} cases in a row failed. {fault}")
        raise CaseFailed(fault)


def _in_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """Not in an executor, whose threads a query that hangs would keep the process waiting for."""
    future = Future[T]()

    def do() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=do, daemon=True).start()
    return asyncio.wrap_future(future)
