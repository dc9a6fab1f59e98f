"""What running a query means on any database."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from decimal import Decimal
from threading import Timer
from typing import Any

MAX_RESULT_BYTES = 256 * 2**20
FETCHED_AT_ONCE = 200
ONLY_READING = "it does more than read, which is not allowed"
NO_QUERY = "it holds no query"
_QUOTED = re.compile(r"""(?<!\w)['"](?:.*['"]|.*)""")  # To the last quote, since a cell may hold quotes itself.
_FIGURE = re.compile(r"(?<![\w(,.])\d[\d.]*")


@dataclass
class Rows:
    columns: list[str]
    rows: list[tuple[Any, ...]]


Run = Callable[[str], Rows]
"""Runs one statement, once and unmodified. Raises QueryFailed or DatabaseFailed."""


class QueryFailed(Exception):
    pass


class TooLate(QueryFailed):
    pass


class DatabaseFailed(Exception):
    """The fault lies with the database, not with the query."""


class Limits:
    """Those of one case's queries. Another thread may cancel them."""

    def __init__(self, timeout: float, max_rows: int) -> None:
        self.timeout, self.max_rows = timeout, max_rows
        self.cancelled = self._late = False
        self._interrupt: Callable[[], object] | None = None

    def cancel(self) -> None:
        self.cancelled = True
        self._stop()

    def too_late(self) -> TooLate:
        return TooLate(f"it took more than {self.timeout:g} s (timeout)")

    @contextmanager
    def timed(self, interrupt: Callable[[], object]) -> Iterator[None]:
        self._interrupt, self._late = interrupt, False
        timer = Timer(self.timeout, self._stop)
        timer.daemon = True
        timer.start()
        try:
            if self.cancelled:
                raise self.too_late()
            yield
        except Exception:
            if not self._late:
                raise
        finally:
            timer.cancel()
            self._interrupt = None
        if self._late:  # Some databases answer an interruption with the rows so far.
            raise self.too_late()

    def fetch(self, cursor: Any, *, plain: bool = False) -> Rows:
        """A result past a limit fails whole. `plain` says that the cells are only text, bytes, numbers and NULL."""
        if not cursor.description:
            raise QueryFailed(NO_QUERY)
        result, size = Rows([str(column[0]) for column in cursor.description], []), 0
        for row in cursor if plain else _comparable_rows(cursor):
            result.rows.append(row)
            size += sum([len(cell) if isinstance(cell, str | bytes) else 8 for cell in row])
            if len(result.rows) > self.max_rows:
                raise QueryFailed(f"it returns more than {self.max_rows:,} rows (max_rows)")
            if size > MAX_RESULT_BYTES:
                raise QueryFailed(f"it returns more than {MAX_RESULT_BYTES // 2**20} MB")
            if self._late:
                raise self.too_late()
        return result

    def _stop(self) -> None:
        if interrupt := self._interrupt:
            self._late = True
            with suppress(Exception):  # The query may have ended meanwhile.
                interrupt()


class Database(ABC):
    name: str
    """For messages. It holds no password."""
    dialect: str | None
    """As sqlglot names it."""

    @abstractmethod
    def snapshot(self, limits: Limits) -> AbstractContextManager[Run]:
        """Its queries can only read, and see the same data if the database can hold it still."""

    @abstractmethod
    def identity(self) -> Any:
        """What tells it from another database, and for a file from itself with other data."""

    def rehearse(self, sql: str, limits: Limits) -> None:
        """Raises what running the query would, as far as that can be known at no cost."""
        with self.snapshot(limits) as run:
            run(sql)

    def close(self) -> None:  # noqa: B027
        pass


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


def without_cells(message: str, sql: str) -> str:
    """A message about a value quotes it, and messages never expire. What the query itself holds is no cell."""
    if (quote := _QUOTED.search(message)) and quote[0][1:-1].lower() not in sql.lower():
        message = f"{message[: quote.start()]}'…'{message[quote.end() :]}"
    return _FIGURE.sub(lambda figure: figure[0] if figure[0] in sql else "…", message)


class _NotANumber:
    """SQL takes NaN to equal itself, and Python does not."""

    def __repr__(self) -> str:
        return "NaN"


_NAN = _NotANumber()


def _comparable_rows(cursor: Any) -> Iterable[tuple[Any, ...]]:
    batch: Sequence[Sequence[Any]]
    while batch := cursor.fetchmany(FETCHED_AT_ONCE):
        yield from (tuple(map(_comparable, row)) for row in batch)


def _comparable(cell: Any) -> Any:
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, float | Decimal):
        return cell if cell == cell else _NAN
    if isinstance(cell, memoryview | bytearray):
        return bytes(cell)
    return str(cell) if isinstance(cell, tuple) or not cell.__hash__ else cell
