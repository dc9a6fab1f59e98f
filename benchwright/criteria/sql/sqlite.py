"""Running a model's SQL on SQLite, where it can change nothing and reach nothing else."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from benchwright.criteria.sql.files import FileDatabase
from benchwright.criteria.sql.query import ONLY_READING, DatabaseFailed, Limits, QueryFailed, Rows, Run, without_cells

MAX_VALUE_BYTES = 16 * 2**20

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_DESCRIBING = {"data_version", "foreign_key_list", "index_list", "table_info", "table_list", "table_xinfo"}
_OF_THE_FILE = ("SQLITE_CANTOPEN", "SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_BUSY", "SQLITE_IOERR")


class Sqlite(FileDatabase):
    dialect = "sqlite"

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """Read-only, and in a transaction."""
        try:
            with closing(sqlite3.connect(f"{self.file.absolute().as_uri()}?mode=ro", uri=True)) as connection:
                connection.text_factory = _decoded
                connection.execute("BEGIN")
                connection.execute("SELECT count(*) FROM sqlite_master")
                yield connection
        except sqlite3.Error as error:
            raise DatabaseFailed(str(error)) from None

    @contextmanager
    def snapshot(self, limits: Limits) -> Iterator[Run]:
        with self.connect() as connection:
            yield confined(connection, limits)


def confined(connection: sqlite3.Connection, limits: Limits) -> Run:
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    connection.set_authorizer(_authorize)
    return partial(_run, connection, limits)


def _decoded(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def _run(connection: sqlite3.Connection, limits: Limits, sql: str) -> Rows:
    try:
        with limits.timed(connection.interrupt), closing(connection.cursor()) as cursor:
            return limits.fetch(cursor.execute(sql), plain=True)
    except (sqlite3.Error, ValueError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(_OF_THE_FILE):
            raise DatabaseFailed(str(error)) from None
        message = str(error).rstrip(".")
        message = without_cells(message, sql) if "JSON path" in message else message
        raise QueryFailed(ONLY_READING if code == "SQLITE_AUTH" else message) from None


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    # SQLite asks for this when it first sets up a table such as json_each. The file is read-only anyway.
    setting_up = (action, table) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    describing = action == sqlite3.SQLITE_PRAGMA and table in _DESCRIBING
    return sqlite3.SQLITE_OK if action in _READING or setting_up or describing else sqlite3.SQLITE_DENY
