"""A team's database."""

import re
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown, TextLoader
from sqlalchemy import URL, Engine, create_engine, event, func, select, text

from benchwright.store.database import Database, migrate
from benchwright.text import digest

_CONNECTING = {"connect_timeout": "10", "client_encoding": "utf8", "keepalives_idle": "20", "keepalives_interval": "10"}
_MARK = "\ufdd0"
"""A noncharacter. PostgreSQL's text cannot hold NUL, which is stored as this and a zero."""
_IS_CLAIMED = text(
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1"
    " AND (classid::bigint << 32 | objid::bigint) = :key"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


class TeamDatabase(Database):
    exists = True

    def __init__(self, url: URL) -> None:
        self._url = url.set(drivername="postgresql+psycopg", query=_CONNECTING | dict(url.query))
        self.place = URL.create("postgresql", host=url.host, port=url.port, database=url.database).render_as_string()

    def _open(self) -> Engine:
        engine = create_engine(self._url, pool_pre_ping=True, max_overflow=50, hide_parameters=True)
        event.listen(engine, "connect", _configure)
        migrate(engine, f"SELECT pg_advisory_xact_lock({_key('migrating')})")
        return engine

    def claim(self, name: str) -> AbstractContextManager[Any] | None:
        """On a connection of its own. The server lets go when the process dies, or a minute after its machine."""
        with ExitStack() as claimed:
            connection = claimed.enter_context(self.engine.connect()).execution_options(isolation_level="AUTOCOMMIT")
            connection.detach()
            for setting in ("tcp_keepalives_idle = 30", "tcp_keepalives_interval = 10", "tcp_keepalives_count = 3"):
                connection.exec_driver_sql(f"SET {setting}")
            return claimed.pop_all() if connection.scalar(select(func.pg_try_advisory_lock(_key(name)))) else None

    def is_claimed(self, name: str) -> bool:
        with self.engine.connect() as connection:
            return bool(connection.scalar(_IS_CLAIMED, {"key": _key(name)}))


def _key(name: str) -> int:
    return int(digest(["benchwright", name], 15), 16)


class _Escaping(StrDumperUnknown):
    def dump(self, obj: str) -> Buffer | None:
        return super().dump(obj.replace(_MARK, _MARK * 2).replace("\0", f"{_MARK}0"))


class _Unescaping(TextLoader):
    def load(self, data: Buffer) -> str:
        stored = bytes(data).decode()
        return re.sub(f"{_MARK}(.)", lambda found: _MARK if found[1] == _MARK else "\0", stored)


def _configure(connection: Any, _: Any) -> None:
    connection.adapters.register_dumper(str, _Escaping)
    for kind in ("text", "varchar"):
        connection.adapters.register_loader(kind, _Unescaping)
