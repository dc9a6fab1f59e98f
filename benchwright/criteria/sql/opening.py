"""Which database a path or a URL names."""

import re
from pathlib import Path

from benchwright.criteria.sql.query import Database, DatabaseFailed
from benchwright.criteria.sql.sqlite import Sqlite

_FILE_URL = re.compile(r"(sqlite|duckdb)(\+\w+)?:///")


def is_server(address: str) -> bool:
    return "://" in address and not _FILE_URL.match(address)


def open_database(address: str, folder: Path) -> Database:
    """Connects to nothing yet."""
    try:
        return _server(address) if is_server(address) else _file(folder / _FILE_URL.sub("", address, count=1))
    except ModuleNotFoundError as error:
        package = {"psycopg": "'psycopg[binary]'"}.get(error.name or "", error.name)
        raise DatabaseFailed(f"its driver is not installed. Run: pip install {package}") from None


def _file(file: Path) -> Database:
    try:
        with file.open("rb") as content:
            is_duckdb = content.read(12).endswith(b"DUCK")
    except (OSError, ValueError) as error:
        raise DatabaseFailed(getattr(error, "strerror", None) or str(error)) from None
    if is_duckdb:
        from benchwright.criteria.sql.duck import DuckDb

        return DuckDb(file)
    return Sqlite(file)


def _server(address: str) -> Database:
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(_with_login_escaped(address))
    except (ArgumentError, ValueError):
        raise DatabaseFailed("it is not a database URL, such as postgresql://user:${PASSWORD}@host/name") from None
    if url.get_backend_name() in ("sqlite", "duckdb"):
        raise DatabaseFailed("a file's URL has three slashes, as in sqlite:///shop.sqlite")
    if url.get_backend_name() in ("postgresql", "postgres"):
        from benchwright.criteria.sql.postgres import Postgres

        return Postgres(url)
    from benchwright.criteria.sql.warehouse import Warehouse

    return Warehouse(url)


def _with_login_escaped(address: str) -> str:
    """SQLAlchemy ends a password at its first @, and would look up the rest as a host and show it in an error."""
    place = re.split(r"\?\w+=", address, maxsplit=1)[0]
    login = place.rpartition("@")[0]
    if "/" in login.partition("@")[2]:
        raise DatabaseFailed("it is unclear where its login ends. Write an @ in a password or a name as %40")
    return login.replace("@", "%40") + address[len(login) :]
