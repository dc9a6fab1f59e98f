"""Running a model's SQL on a server, through SQLAlchemy."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from sqlalchemy import URL, Connection, create_engine
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from benchwright.criteria.sql import syntax
from benchwright.criteria.sql.query import Database, DatabaseFailed, Limits, QueryFailed, Rows, Run, first_line

_DIALECTS = {"mariadb": "mysql", "mssql": "tsql", "awsathena": "athena", "cockroachdb": "postgres"}
_CONSISTENT = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
    "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
)
_BEGINNINGS = {"mysql": _CONSISTENT, "oracle": ("SET TRANSACTION READ ONLY",)}
_EXPLAINS = ("mysql", "postgres", "redshift", "snowflake", "trino", "presto", "athena", "clickhouse")
_TIMED_OUT = re.compile(r"max_statement_time|maximum statement execution time")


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
            if error.connection_invalidated:
                raise DatabaseFailed(first_line(error.orig or error)) from None
            message = first_line(error.orig or error)
            raise (limits.too_late() if _TIMED_OUT.search(message) else QueryFailed(message)) from None
        except QueryFailed:
            with suppress(Exception):
                connection.invalidate()  # Handing it back would first read the rest of the rows.
            raise


class _AsCursor:
    def __init__(self, result: Any) -> None:
        self.description = [(name,) for name in result.keys()] if result.returns_rows else None  # noqa: SIM118
        self.fetchmany = result.fetchmany
