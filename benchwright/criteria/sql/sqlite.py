"""Running a model's SQL on a SQLite file, where it can change nothing and reach nothing else."""

import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

MAX_VALUE_BYTES = 16 * 2**20
MAX_RESULT_BYTES = 256 * 2**20

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_DESCRIBING = {"data_version", "foreign_key_list", "index_list", "table_info", "table_list", "table_xinfo"}


@dataclass
class Rows:
    columns: list[str]
    rows: list[tuple[Any, ...]]


class QueryFailed(Exception):
    pass


class DatabaseFailed(Exception):
    """The fault lies with the file, not with the query."""


def run_query(database: Path, sql: str, *, timeout: float, max_rows: int, cancelled: Event) -> Rows:
    """Runs one statement, once and unmodified. A result past a limit fails whole."""
    deadline = time.monotonic() + timeout
    try:
        with closing(sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)) as connection:
            connection.text_factory = lambda data: data.decode(errors="backslashreplace")
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
            connection.set_authorizer(_authorize)
            connection.set_progress_handler(lambda: time.monotonic() > deadline or cancelled.is_set(), 20_000)
            cursor = connection.execute(sql)
            if cursor.description is None:
                raise QueryFailed("it holds no query")
            return Rows([column[0] for column in cursor.description], _fetch(cursor, max_rows))
    except (sqlite3.Error, ValueError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CANTOPEN", "SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_BUSY", "SQLITE_IOERR")):
            raise DatabaseFailed(str(error)) from None
        explained = {
            "SQLITE_INTERRUPT": f"it took more than {timeout:g} s (timeout)",
            "SQLITE_AUTH": "it does more than read, which is not allowed",
        }
        raise QueryFailed(explained.get(code, str(error).rstrip("."))) from None


def _authorize(action: int, table: str | None, *_: str | None) -> int:
    # SQLite asks for this when it first sets up a table such as json_each. The file is read-only anyway.
    setting_up = (action, table) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    describing = action == sqlite3.SQLITE_PRAGMA and table in _DESCRIBING
    return sqlite3.SQLITE_OK if action in _READING or setting_up or describing else sqlite3.SQLITE_DENY


def _fetch(cursor: sqlite3.Cursor, max_rows: int) -> list[tuple[Any, ...]]:
    rows, size = [], 0
    for row in cursor:
        rows.append(row)
        size += sum(len(cell) if isinstance(cell, str | bytes) else 8 for cell in row)
        if len(rows) > max_rows:
            raise QueryFailed(f"it returns more than {max_rows:,} rows (max_rows)")
        if size > MAX_RESULT_BYTES:
            raise QueryFailed(f"it returns more than {MAX_RESULT_BYTES // 2**20} MB")
    return rows
