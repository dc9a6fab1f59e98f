"""Running a model's SQL on a DuckDB file, where it can change nothing and reach nothing else."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from threading import Lock

import duckdb

from benchwright.criteria.sql import syntax
from benchwright.criteria.sql.files import FileDatabase
from benchwright.criteria.sql.query import (
    NO_QUERY,
    ONLY_READING,
    DatabaseFailed,
    Limits,
    QueryFailed,
    Rows,
    Run,
    first_line,
    without_cells,
)

_CONFINED: dict[str, str | bool | int | float | list[str]] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",  # Or it would spill beside the file.
    "lock_configuration": True,
}


class DuckDb(FileDatabase):
    """While it is open no other process can write to the file, so all queries see the same data."""

    dialect = "duckdb"
    _opened: duckdb.DuckDBPyConnection | None = None
    _opening = Lock()

    @contextmanager
    def snapshot(self, limits: Limits) -> Iterator[Run]:
        try:
            with self._opening:
                self._opened = self._opened or duckdb.connect(self.file.absolute(), read_only=True, config=_CONFINED)
                connection = self._opened.cursor()
        except duckdb.Error as error:
            raise DatabaseFailed(first_line(error)) from None
        with closing(connection):
            yield partial(_run, connection, limits)

    def close(self) -> None:
        if self._opened:
            self._opened.close()


def _run(connection: duckdb.DuckDBPyConnection, limits: Limits, sql: str) -> Rows:
    try:
        with limits.timed(connection.interrupt):
            kinds = [statement.type for statement in connection.extract_statements(sql)]
            if not kinds:
                raise QueryFailed(NO_QUERY)
            if kinds != [duckdb.StatementType.SELECT] and not syntax.is_pivot(sql):  # DuckDB makes several of one.
                raise QueryFailed(ONLY_READING if len(kinds) == 1 else syntax.SEVERAL)
            return limits.fetch(connection.execute(sql))
    except (duckdb.FatalException, duckdb.ConnectionException) as error:
        raise DatabaseFailed(first_line(error)) from None
    except (duckdb.DataError, duckdb.InvalidInputException, ValueError, OverflowError) as error:
        raise QueryFailed(without_cells(first_line(error), sql)) from None
    except duckdb.Error as error:
        raise QueryFailed(first_line(error)) from None
