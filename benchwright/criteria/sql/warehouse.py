"""Running a model's SQL on a server, through SQLAlchemy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy import URL, Connection, create_engine
from sqlalchemy.exc import DataError, DBAPIError, SQLAlchemyError

from benchwright.criteria.sql import syntax
from benchwright.criteria.sql.query import (
    Database,
    DatabaseFailed,
    Limits,
    QueryFailed,
    Rows,
    Run,
    first_line,
    without_cells,
)

_DIALECTS = {"mariadb": "mysql", "mssql": "tsql", "awsathena": "athena", "cockroachdb": "postgres"}
_CONSISTENT = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
)
_BEGINNINGS = {"mysql": _CONSISTENT, "oracle": ("SET TRANSACTION READ ONLY",)}
_EXPLAINS = ("mysql", "postgres", "redshift", "snowflake", "trino", "presto", "athena", "clickhouse")
_TIMED_OUT = re.compile(r"max_statement_time|maximum statement execution time")
_ABOUT_A_VALUE = re.compile(r"\b(value|cast|convert|conversion|parse)\b", re.IGNORECASE)
_OF_A_MYSQL_SERVER = {1021, 1040, 1053, 1205, 1213, 1317, 1412, 1927}
"""A full disk, too many connections, a shutdown, a lock, another's cancelling, a table that was altered meanwhile."""


class Warehouse(Database):
    """Few servers can refuse all writes, so only what parses as one plain query is sent, and then rolled back."""

    def __init__(self, url: URL) -> None:
        backend = url.get_backend_name()
        self.name = URL.create(backend, host=url.host, port=url.port, database=url.database).render_as_string()
        self.dialect = syntax.known_dialect(_DIALECTS.get(backend, backend))
        try:
            # The criterion limits how many connections are in use.
            self._engine = create_engine(url, pool_size=0, pool_pre_ping=True)
        except (ImportError, SQLAlchemyError) as error:
            raise DatabaseFailed(f"its driver is not installed ({first_line(error)})") from None

    def identity(self) -> Any:
        return self.name

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def snapshot(self, limits: Limits) -> Iterator[Run]:
        with self._transaction(limits) as connection:
            yield partial(self._run, connection, limits)

    def rehearse(self, sql: str, limits: Limits) -> None:
        self._vet(sql)
        with self._transaction(limits) as connection:
            if self.dialect in _EXPLAINS:
                self._send(connection, limits, f"EXPLAIN {sql}")

    @contextmanager
    def _transaction(self, limits: Limits) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:  # Leaving it rolls back.
                self._begin(connection, limits)
                yield connection
        except SQLAlchemyError as error:
            raise DatabaseFailed(first_line(getattr(error, "orig", error))) from None

    def _begin(self, connection: Connection, limits: Limits) -> None:
        for statement in _BEGINNINGS.get(self.dialect or "", ()):
            connection.exec_driver_sql(statement)
        if getattr(connection.dialect, "is_mariadb", False):  # MySQL's drivers cannot cancel a query.
            connection.exec_driver_sql(f"SET max_statement_time = {limits.timeout:f}")
        elif connection.dialect.name == "mysql":
            connection.exec_driver_sql(f"SET max_execution_time = {limits.timeout * 1000 + 1:.0f}")

    def _vet(self, sql: str) -> None:
        syntax.require_plain_query(sql, self.dialect)

    def _run(self, connection: Connection, limits: Limits, sql: str) -> Rows:
        self._vet(sql)
        return self._send(connection, limits, sql)

    def _send(self, connection: Connection, limits: Limits, sql: str) -> Rows:
        driver = connection.connection.driver_connection
        options = {"no_parameters": True, "stream_results": True}
        try:
            with limits.timed(lambda: driver.cancel()):  # type: ignore[union-attr]
                result = connection.exec_driver_sql(sql, execution_options=options)
                return limits.fetch(_AsCursor(result))
        except DBAPIError as error:
            code, message = _told(error)
            if _TIMED_OUT.search(message):
                raise limits.too_late() from None
            if error.connection_invalidated or (self.dialect == "mysql" and code in _OF_A_MYSQL_SERVER):
                raise DatabaseFailed(message) from None
            about_a_value = isinstance(error, DataError) or _ABOUT_A_VALUE.search(message)
            raise QueryFailed(without_cells(message, sql) if about_a_value else message) from None
        except QueryFailed:
            with suppress(Exception):
                connection.invalidate()  # Handing it back would first read the rest of the rows.
            raise


def _told(error: DBAPIError) -> tuple[int | None, str]:
    """MySQL's drivers give a code and a message."""
    cause = error.orig or error
    match cause.args:
        case (int(code), str(message)):
            return code, first_line(Exception(message))
    return None, first_line(cause)


class _AsCursor:
    def __init__(self, result: Any) -> None:
        self.description = [(name,) for name in result.keys()] if result.returns_rows else None  # noqa: SIM118
        self.fetchmany = result.fetchmany
