"""Keeping each reply as it arrives, so that nothing paid for is lost."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import closing, suppress
from typing import Any, NamedTuple

from sqlalchemy import Engine, Table, bindparam, select
from sqlalchemy.exc import DBAPIError

from benchwright.benchmark.case import Case
from benchwright.errors import Stopped
from benchwright.redaction import Secrets
from benchwright.results import Attempt, Result
from benchwright.store import tables
from benchwright.store.database import upsert
from benchwright.text import clip, to_json

COMMIT_ENTRIES = 100
COMMIT_SECONDS = 0.2
MAX_ERROR_LENGTH = 2000

_RECALL = select(tables.replies.c.text, tables.replies.c.model).where(tables.replies.c.key == bindparam("key"))


class Entry(NamedTuple):
    """An attempt as the journal holds it, its parts still in JSON."""

    outputs: str | None = None
    results: str = "{}"
    trace: str = "[]"

    def attempt(self, case: Case, repetition: int) -> Attempt:
        outputs = None if self.outputs is None else json.loads(self.outputs)
        return Attempt(case, repetition, outputs, self.read_results(), json.loads(self.trace))

    def read_results(self) -> dict[str, Result]:
        return {name: Result(*fields) for name, fields in json.loads(self.results).items()}


def read_entries(engine: Engine, run_id: str, rows: range) -> dict[tuple[int, int], Entry]:
    """By position and repetition."""
    journal = tables.journal.c
    query = select(journal.position, journal.repetition, journal.outputs, journal.results, journal.trace).where(
        journal.run_id == run_id, journal.position.between(rows.start, rows.stop - 1)
    )
    with engine.connect() as connection:
        return {(row[0], row[1]): Entry(*row[2:]) for row in connection.execute(query)}


class Journal:
    """All that a run yields is stored through here, which makes it the one place where secrets are hidden.

    Commits happen on the event loop: one takes a few milliseconds, and a writer thread would starve behind the GIL.
    """

    def __init__(self, engine: Engine, secrets: Secrets) -> None:
        self._engine = engine
        self._recall = _RECALL.compile(engine)
        self._secrets = secrets
        self._attempts: dict[tuple[str, int, int], dict[str, Any]] = {}
        self._replies: dict[str, dict[str, Any]] = {}
        self._rows: dict[tuple[str, int, int, str], dict[str, Any]] = {}
        self._entries = 0
        self._timer: asyncio.TimerHandle | None = None

    def record(self, run_id: str, position: int, attempt: Attempt) -> None:
        results = {
            name: (r.status, self._reason(r), r.score, r.label, r.evidence, r.details and self._hidden(r.details))
            for name, r in attempt.results.items()
        }
        for name, result in attempt.results.items():
            if rows := result.rows:
                place = {"run_id": run_id, "case_id": attempt.case.id, "repetition": attempt.repetition}
                content = {"note": rows.note, "expected": rows.expected, "actual": rows.actual}
                kept = {"criterion": name, "content": self._secrets.in_outputs.json(content), "until": rows.until}
                self._rows[run_id, position, attempt.repetition, name] = place | kept
        self._attempts[run_id, position, attempt.repetition] = {
            "run_id": run_id,
            "position": position,
            "repetition": attempt.repetition,
            "outputs": None if attempt.outputs is None else self._secrets.in_outputs.json(attempt.outputs),
            "results": to_json(results),
            "trace": self._secrets.in_messages.json(attempt.trace),
        }
        self._added()

    def entries(self, run_id: str, rows: range) -> dict[tuple[int, int], Entry]:
        self.commit()
        return read_entries(self._engine, run_id, rows)

    def remember(self, key: str, text: str, model: str) -> None:
        self._replies[key] = {"key": key, "text": self._secrets.in_outputs.json(text), "model": to_json(model)}
        self._added()

    def recall(self, key: str) -> tuple[str, str] | None:
        found: Iterable[str] | None
        if key in self._replies:
            found = self._replies[key]["text"], self._replies[key]["model"]
        else:
            # Past SQLAlchemy's own execution, which takes several times as long as the lookup.
            with closing(self._engine.raw_connection()) as connection, closing(connection.cursor()) as cursor:
                cursor.execute(self._recall.string, [key] if self._recall.positional else {"key": key})
                found = cursor.fetchone()
        if found is None:
            return None
        text, model = map(json.loads, found)
        return text, model

    def commit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        waiting: dict[Table, dict[Any, dict[str, Any]]] = {
            tables.journal: self._attempts,
            tables.replies: self._replies,
            tables.result_rows: self._rows,
        }
        if not self._entries:
            return
        try:
            with self._engine.begin() as connection:
                for table, rows in waiting.items():
                    if rows:  # In order, so that two processes that write the same rows cannot deadlock.
                        connection.execute(upsert(table), [rows[key] for key in sorted(rows)])
        except DBAPIError as error:
            raise Stopped(f"The store cannot be written: {error.orig}.") from None
        self._attempts, self._replies, self._rows, self._entries = {}, {}, {}, 0

    def _hidden(self, details: dict[str, Any]) -> Any:
        return json.loads(self._secrets.in_outputs.json(details))

    def _reason(self, result: Result) -> str:
        if result.status == "error":
            return clip(self._secrets.in_messages(result.reason), MAX_ERROR_LENGTH)
        return self._secrets.in_outputs(result.reason)

    def _added(self) -> None:
        self._entries += 1
        if self._entries >= COMMIT_ENTRIES:
            self.commit()
        elif not self._timer:
            self._timer = asyncio.get_running_loop().call_later(COMMIT_SECONDS, self._commit_in_time)

    def _commit_in_time(self) -> None:
        with suppress(Stopped):  # The entries stay, and the next commit with a caller reports the fault.
            self.commit()
