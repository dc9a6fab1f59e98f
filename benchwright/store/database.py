"""Opening the workspace's database, at the newest migration."""

from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, Executable, Table, create_engine, event, inspect, text
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DatabaseError

from benchwright.errors import UserError
from benchwright.locks import lock

_MIGRATIONS = Path(__file__).parent / "migrations"


def open_database(file: Path) -> Engine:
    engine = create_engine(URL.create("sqlite", database=str(file)), connect_args={"timeout": 60}, hide_parameters=True)
    event.listen(engine, "connect", _configure)
    try:
        with lock(file.with_suffix(".lock")):
            _migrate(engine)
    except DatabaseError as error:
        raise UserError(f"cannot open the store {file}: {error.orig}.") from None
    return engine


@cache
def upsert(table: Table) -> Executable:
    statement = insert(table)
    changed = {column.name: statement.excluded[column.name] for column in table.columns if not column.primary_key}
    return statement.on_conflict_do_update(index_elements=table.primary_key.columns, set_=changed)


def _configure(connection: Any, _: Any) -> None:
    """A commit then survives any crash of ours without waiting for the disk, and readers never block a run."""
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")


def _migrate(engine: Engine) -> None:
    known = sorted(file.stem for file in (_MIGRATIONS / "versions").glob("r*.py"))
    with engine.begin() as connection:
        migrated = inspect(connection).has_table("alembic_version")
        revision = connection.scalar(text("SELECT version_num FROM alembic_version")) if migrated else None
        if revision == known[-1]:
            return
        if revision and revision not in known:
            raise UserError("this workspace was last used by a newer Benchwright. Upgrade to open it.")
        from alembic import command, config

        connection.exec_driver_sql("BEGIN IMMEDIATE")  # The driver would commit each CREATE TABLE on its own.
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")
