import asyncio
import hashlib
import re
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any, ClassVar, Literal

from pydantic import PositiveFloat, PositiveInt, field_validator

from benchwright.criteria.base import Criterion, Subject, unknown_keys
from benchwright.criteria.sql.matching import TooAmbiguous, difference
from benchwright.criteria.sql.sqlite import DatabaseFailed, QueryFailed, Rows, run_query
from benchwright.errors import CaseFailed, Problem
from benchwright.results import Result, passed, pending
from benchwright.setting import Setting
from benchwright.templates import Template, TemplateText
from benchwright.text import as_text, count

_CODE_FENCE = re.compile(r"^[ \t]*```(?:\w*[ \t]*\r?\n|sql\b)?(.*?)```", re.DOTALL | re.MULTILINE)


class SqlResult(Criterion):
    """The target's SQL returns the rows of the expected SQL, whatever their order and the columns' names and order."""

    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ("sql",)
    reads_keys: ClassVar[tuple[str, ...]] = ("expected_sql",)
    waits: ClassVar[bool] = True
    operational: ClassVar[frozenset[str]] = Criterion.operational | {"timeout", "max_rows"}

    database: TemplateText
    """A SQLite file. `{{ key }}` stands for a key of the case."""
    mismatch: Literal["review", "bad"] = "review"
    """Whether other rows await a person's review, or score 0 at once."""
    timeout: PositiveFloat = 30
    """Seconds that one query may take."""
    max_rows: PositiveInt = 100_000
    """A query that returns more counts as failed."""

    @field_validator("database")
    @classmethod
    def _is_a_file(cls, database: str) -> str:
        if "://" in database:
            raise ValueError("must be the path of a SQLite file, not a URL.")
        return database

    @cached_property
    def _path(self) -> Template:
        return Template(self.database)

    def required_keys(self) -> tuple[str, ...]:
        return ()  # A case without expected SQL goes to review.

    def database_keys(self) -> list[str]:
        return self._path.keys

    def output_names(self, name: str) -> list[str]:
        return [self.keys[name]] if name in self.keys else [name, "response"]

    def problems(self, setting: Setting) -> list[Problem]:
        problems = super().problems(setting) + unknown_keys(self._path.keys, setting, "database")
        if not {"expected_sql"} & {*self.keys, *setting.keys}:
            problems.append(Problem('needs the key "expected_sql". Add it to map, or rebind it in `keys`.'))
        if problems:
            return problems
        for file in self._files(setting):
            try:
                self._run(file, "SELECT count(*) FROM sqlite_master", Event())
            except (DatabaseFailed, QueryFailed) as error:
                fault = f"cannot read {file}: {error}." if file.exists() else f"there is no file {file}."
                problems.append(Problem(fault, ("database",)))
        return problems[:10]

    def identity(self, setting: Setting) -> Any:
        """The data decides the results too: when it changes, a baseline's SQL is run again."""
        contents = []
        for database in self._files(setting):
            for file in (database, database.with_name(f"{database.name}-wal")):
                if file.exists() and file.stat().st_size:
                    with file.open("rb") as content:
                        contents.append(hashlib.file_digest(content, "sha256").hexdigest())
        return contents

    def _files(self, setting: Setting) -> list[Path]:
        found = setting.benchmark.distinct(list({*self._path.keys, *self.where})) if setting.benchmark else []
        return sorted({setting.folder / self._path.text(values) for values in found if self.selects(values)})

    async def score(self, subject: Subject) -> Result:
        sql = self.output(subject.outputs, "sql")
        if len(fenced := _CODE_FENCE.findall(sql)) == 1:
            sql = fenced[0]
        expected_sql = as_text(self.key(subject.case, "expected_sql"))
        if not expected_sql.strip():
            return pending("The case has no expected SQL to compare with.")
        file = subject.setting.folder / self._path.text(subject.case.values)
        cancelled = Event()
        try:
            return await asyncio.to_thread(self._compare, file, expected_sql, sql, cancelled)
        except DatabaseFailed as error:
            raise CaseFailed(f"Cannot read {file.name}: {error}.") from None
        finally:
            cancelled.set()

    def _compare(self, file: Path, expected_sql: str, sql: str, cancelled: Event) -> Result:
        try:
            expected = self._run(file, expected_sql, cancelled)
        except QueryFailed as error:
            raise CaseFailed(f"The benchmark's expected SQL fails: {error}.") from None
        try:
            fault = difference(expected, self._run(file, sql, cancelled)) if sql.strip() else "The target gave no SQL."
        except QueryFailed as error:
            fault = f"The SQL fails: {error}."
        except TooAmbiguous:
            return pending("Too many columns hold the same values to tell whether the rows match.")
        if fault is None:
            size = len(expected.rows)
            return passed(True, f"The same {count(size, 'row')} as expected." if size else "Both results are empty.")
        return passed(False, fault) if self.mismatch == "bad" else pending(fault)

    def _run(self, file: Path, sql: str, cancelled: Event) -> Rows:
        return run_query(file, sql, timeout=self.timeout, max_rows=self.max_rows, cancelled=cancelled)
