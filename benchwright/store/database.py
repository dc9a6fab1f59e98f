"""What the workspace's SQLite file and a team's PostgreSQL have in common."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Executable, Insert, Table, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from benchwright.errors import UserError
from benchwright.store.result_rows import expire_rows

_MIGRATIONS = Path(__file__).parent / "migrations"


class Database(ABC):
    place: str
    """For messages. It holds no password."""

    @property
    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def _open(self) -> Engine:
        """At the newest migration."""

    @abstractmethod
    def claim(self, name: str) -> AbstractContextManager[Any] | None:
        """A lock that lasts until it is closed or its process dies. None if another process has it."""

    @abstractmethod
    def is_claimed(self, name: str) -> bool: ...

    @cached_property
    def engine(self) -> Engine:
        try:
            engine = self._open()
        except DBAPIError as error:
            raise UserError(f"cannot open the store in {self.place}: {str(error.orig).splitlines()[0]}.") from None
        expire_rows(engine)
        return engine

    def close(self) -> None:
        if "engine" in vars(self):
            self.engine.dispose()


class _Upsert(Insert):
    inherit_cache = True


@compiles(_Upsert)
def _as_both_databases_write_it(statement: _Upsert, compiler: SQLCompiler, **options: Any) -> str:
    columns = {compiler.preparer.quote(column.name): column.primary_key for column in statement.table.columns}
    keys = ", ".join(name for name, is_key in columns.items() if is_key)
    changed = ", ".join(f"{name} = excluded.{name}" for name, is_key in columns.items() if not is_key)
    return f"{compiler.visit_insert(statement, **options)} ON CONFLICT ({keys}) DO UPDATE SET {changed}"  # type: ignore[no-untyped-call]


@cache
def upsert(table: Table) -> Executable:
    return _Upsert(table)


def migrate(engine: Engine, alone: str) -> None:
    """`alone` is the statement after which no other process migrates, until the transaction ends."""
    known = sorted(file.stem for file in (_MIGRATIONS / "versions").glob("r*.py"))
    with engine.begin() as connection:
        if (revision := _revision(connection)) == known[-1]:
            return
        if revision and revision not in known:
            raise UserError("this workspace was last used by a newer Benchwright. Upgrade to open it.")
        from alembic import command, config

        connection.exec_driver_sql(alone)
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")


def _revision(connection: Connection) -> str | None:
    migrated = inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if migrated else None
