"""The rows that SQL returned. They are live data, so they stay out of run files and can expire."""

import json
import time
from collections.abc import Sequence
from datetime import UTC

from sqlalchemy import Engine, delete, select, update

from benchwright.results import Attempt, KeptRows
from benchwright.store import tables

_ROWS = tables.result_rows.c


def attach_rows(engine: Engine, run_id: str, attempts: Sequence[Attempt]) -> None:
    by_place = {(attempt.case.id, attempt.repetition): attempt for attempt in attempts}
    query = select(_ROWS.case_id, _ROWS.repetition, _ROWS.criterion, _ROWS.content, _ROWS.until).where(
        _ROWS.run_id == run_id, _ROWS.case_id.in_({case_id for case_id, _ in by_place})
    )
    with engine.connect() as connection:
        for case_id, repetition, criterion, content, until in connection.execute(query):
            attempt = by_place.get((case_id, repetition))
            if attempt and (until is None or until > time.time()) and attempt.results[criterion].status != "error":
                attempt.results[criterion].rows = KeptRows(**json.loads(content), until=until)


def keep_at_most(engine: Engine, pipeline: str, seconds: float) -> None:
    """Applies to the pipeline's earlier runs too, where they were to keep their rows for ever."""
    runs = tables.runs.c
    unlimited = select(_ROWS.run_id).where(_ROWS.until.is_(None))
    with engine.begin() as connection:
        query = select(runs.id, runs.started_at).where(runs.pipeline == pipeline, runs.id.in_(unlimited))
        for run_id, started in connection.execute(query).all():
            until = started.replace(tzinfo=started.tzinfo or UTC).timestamp() + seconds
            connection.execute(update(tables.result_rows).where(_ROWS.run_id == run_id).values(until=until))
    expire_rows(engine)


def expire_rows(engine: Engine) -> None:
    """SQLite overwrites them too, in the database and in its log."""
    overwrite = engine.name == "sqlite"
    expired = _ROWS.until <= time.time()
    with engine.connect() as connection:
        if connection.execute(select(_ROWS.until).where(expired).limit(1)).first():
            connection.rollback()
            if overwrite:
                connection.exec_driver_sql("PRAGMA secure_delete = ON")
            connection.execute(delete(tables.result_rows).where(expired))
            connection.commit()
            if overwrite:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
