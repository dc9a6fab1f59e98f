"""PostgreSQL, which can itself hold a query to one statement that only reads."""

import re
from functools import partial
from typing import Any

import psycopg
from sqlalchemy import URL, Connection

from benchwright.criteria.sql.query import (
    ONLY_READING,
    DatabaseFailed,
    Limits,
    QueryFailed,
    Rows,
    first_line,
    without_cells,
)
from benchwright.criteria.sql.warehouse import Warehouse

# A read-only transaction still lets a superuser read and write files, end sessions and connect elsewhere. All such
# functions are compiled and volatile, or run a query that is given as text.
_REACHING_OUT = """
    SELECT DISTINCT lower(proname) FROM pg_proc JOIN pg_language ON pg_language.oid = prolang
    WHERE (provolatile = 'v' AND (NOT lanpltrusted OR pronamespace = 'pg_catalog'::regnamespace OR proname ~ '^pg_')
           OR proname ~ '^(crosstab|connectby|xpath_table|query_to_xml)')
      AND NOT 'internal'::regtype = ANY (proargtypes) AND prorettype <> 'trigger'::regtype
"""
_HARMLESS = {"random", "random_normal", "clock_timestamp", "timeofday", "gen_random_uuid", "pg_sleep"} | {
    f"pg_{part}_size" for part in ("database", "indexes", "relation", "table", "total_relation")
}
_OF_THE_SERVER = ("08", "40", "53300", "55P03", "57", "58", "XX")
"""The starts of SQLSTATEs: a lost connection, a conflict or a lock, another's cancelling, a shutdown, a broken disk."""


class Postgres(Warehouse):
    def __init__(self, url: URL) -> None:
        # Other drivers would let a second statement ride along with the first.
        url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
        super().__init__(url)
        self.dialect = "postgres"
        self._forbidden: set[str] | None = None

    def rehearse(self, sql: str, limits: Limits) -> None:
        with self._transaction(limits) as connection:
            self._run(connection, limits, sql, fetch=False)

    def _begin(self, connection: Connection, limits: Limits) -> None:
        connection.exec_driver_sql(
            "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;"
            "SET LOCAL cursor_tuple_fraction = 1;"  # Plan for all the rows, as outside a cursor.
            f"SET LOCAL statement_timeout = {limits.timeout * 1000 + 2000:.0f}"  # In case that we are gone by then.
        )
        if self._forbidden is None:
            self._forbidden = set(connection.exec_driver_sql(_REACHING_OUT).scalars()) - _HARMLESS

    def _vet(self, sql: str) -> None:
        """Looks into strings and comments too, so that no way of reading the text can hide a name."""
        if found := set(re.findall(r"[^\W\d]\w*", sql.lower())) & (self._forbidden or set()):
            raise QueryFailed(f"it names {min(found)}, which does more than read")
        if 'u&"' in sql.lower() or "\0" in sql:
            raise QueryFailed(ONLY_READING)

    def _run(self, connection: Connection, limits: Limits, sql: str, *, fetch: bool = True) -> Rows:
        """A cursor is declared for one query and nothing else, and is only planned until rows are fetched."""
        self._vet(sql)
        driver: Any = connection.connection.driver_connection
        try:
            cancel = partial(driver.cancel_safe, timeout=5)
            with driver.cursor("benchwright", scrollable=False) as cursor, limits.timed(cancel):
                cursor.execute(sql)
                return limits.fetch(cursor) if fetch else Rows([], [])
        except psycopg.Error as error:
            if driver.broken or (error.sqlstate or "").startswith(_OF_THE_SERVER):
                connection.invalidate()
                raise DatabaseFailed(first_line(error)) from None
            about_a_value = isinstance(error, psycopg.DataError)
            raise QueryFailed(without_cells(first_line(error), sql) if about_a_value else first_line(error)) from None
