import asyncio
import re
import time
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, PrivateAttr, field_validator

from benchwright.benchmark.case import Case
from benchwright.criteria.base import Criterion, Subject, unknown_keys
from benchwright.criteria.sql.connections import Connections
from benchwright.criteria.sql.difference import Difference, kept_rows
from benchwright.criteria.sql.fences import unfenced
from benchwright.criteria.sql.grading import Grader
from benchwright.criteria.sql.opening import is_server
from benchwright.criteria.sql.query import Database, DatabaseFailed, Limits, QueryFailed, Rows
from benchwright.criteria.sql.sqlite import Sqlite
from benchwright.errors import CaseFailed, Problem
from benchwright.results import KeptTable, Result
from benchwright.setting import Setting
from benchwright.templates import Template, TemplateText, as_url_part
from benchwright.text import as_text

_KEY_BEFORE_THE_PATH = re.compile(r"[^/]*//(?:(?:.*@)?[^/?]*\{\{|.*\{\{[^=]*@)")
_GENIE_DIGITS = 4
_LISTED = 20


class SqlResult(Criterion):
    """The target's SQL returns the rows of the expected SQL, whatever their order and the columns' names and order."""

    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ("sql",)
    reads_keys: ClassVar[tuple[str, ...]] = ("expected_sql",)
    waits: ClassVar[bool] = True
    operational: ClassVar[frozenset[str]] = Criterion.operational | {
        *("database", "timeout", "max_rows", "concurrency", "retries")  # The database counts by its `data`.
    }

    database: TemplateText
    """A SQLite or DuckDB file, or a SQLAlchemy URL. `{{ key }}` stands for a key of the case."""
    mismatch: Literal["review", "bad"] = "review"
    """Whether other rows await a person's review, or score 0 at once."""
    rules: Literal["exact", "genie"] = "exact"
    """With `genie`, numbers agree at 4 significant digits, and plain misses score 0 at once."""
    ordered: bool | Literal["auto"] = False
    """Whether the rows' order counts. With `auto`, it does where the expected SQL sorts its rows."""
    significant_digits: Annotated[int, Field(ge=1, le=15)] | None = None
    """Round all numbers to this many digits before comparing."""
    stress: bool = False
    """On SQLite, try each match on variations of the data, and send one that breaks there to review."""
    timeout: PositiveFloat = 30
    """Seconds that one query may take."""
    max_rows: PositiveInt = 100_000
    """A query that returns more counts as failed."""
    concurrency: Annotated[int, Field(ge=1, le=256)] = 4
    """The most cases whose queries run at once."""
    retries: NonNegativeInt = 2
    """Further tries after a lost connection or a busy database. A query that fails by itself gets none."""

    _connections: Connections = PrivateAttr()
    _graders: dict[Database, Grader] = PrivateAttr(default_factory=dict)

    @field_validator("database")
    @classmethod
    def _keep_data_out_of_the_host(cls, database: str) -> str:
        if is_server(database) and _KEY_BEFORE_THE_PATH.match(database):
            raise ValueError("a key can fill the database's name, but not the host or the login.")
        return database

    @cached_property
    def _address(self) -> Template:
        return Template(self.database, as_url_part if is_server(self.database) else as_text)

    def required_keys(self) -> tuple[str, ...]:
        return ()  # A case without expected SQL goes to review.

    def database_keys(self) -> list[str]:
        return self._address.keys

    def output_names(self, name: str) -> list[str]:
        return [self.keys[name]] if name in self.keys else [name, "response"]

    def slots(self) -> int:
        return self.concurrency

    def evidence(self, subject: Subject) -> Any:
        return [self._sql(subject), *(subject.case.values[key] for key in self._address.keys)]

    def as_reference(self, outputs: dict[str, Any]) -> tuple[str, str]:
        return self.keys.get("expected_sql", "expected_sql"), unfenced(self.output(outputs, "sql"))

    async def prepare(self, setting: Setting) -> None:
        self._connections = Connections(setting.folder, setting.gateway, self.concurrency, self.retries)
        setting.cleanup.callback(self._connections.close)

    def problems(self, setting: Setting) -> list[Problem]:
        problems = super().problems(setting) + unknown_keys(self._address.keys, setting, "database")
        if not {"expected_sql"} & {*self.keys, *setting.keys}:
            problems.append(Problem('needs the key "expected_sql". Add it to map, or rebind it in `keys`.'))
        for address in [] if problems else self._addresses(setting):
            try:
                database = self._connections.open(address)
                with database.snapshot(self._limits()):
                    pass
                if self.stress and not isinstance(database, Sqlite):
                    return [Problem(f"works on SQLite only, which {database.name} is not.", ("stress",))]
            except DatabaseFailed as error:
                name = "the database" if is_server(address) else address
                problems.append(Problem(f"cannot read {name}: {error}.", ("database",)))
            if len(problems) == 10:
                break
        return problems

    def data(self, setting: Setting) -> Any:
        """When a file's data changes, a baseline's SQL is run again."""
        return [self._connections.open(address).identity() for address in self._addresses(setting)]

    async def inspect(self, setting: Setting) -> list[Problem]:
        cases: dict[tuple[str, str], str] = {}
        for case in setting.benchmark.cases() if setting.benchmark else ():
            if not self.exemption(case) and (sql := unfenced(as_text(self.key(case, "expected_sql")))):
                cases.setdefault((self._address.text(case.values), sql), case.id)

        async def fault(address: str, sql: str) -> str | None:
            database, limits = self._connections.open(address), self._limits()
            try:
                await self._connections.use(database, limits, partial(database.rehearse, sql, limits), 1)
            except (QueryFailed, CaseFailed) as error:
                return f"the expected SQL of case {cases[address, sql]} fails: {str(error).rstrip('.')}."
            return None

        faults = [found for found in await asyncio.gather(*(fault(*query) for query in cases)) if found]
        more = [f"{len(faults) - _LISTED:,} more expected queries fail."] * (len(faults) > _LISTED)
        return list(map(Problem, faults[:_LISTED] + more))

    async def score(self, subject: Subject) -> Result:
        database, limits = self._connections.open(self._address.text(subject.case.values)), self._limits()
        expected_sql = unfenced(as_text(self.key(subject.case, "expected_sql")))
        work = partial(self._grader(database).grade, expected_sql, self._sql(subject), limits, subject.trace)
        result = await self._connections.use(database, limits, work, 70 if self.stress else 2)
        if result.rows and subject.setting.keep_rows is not None:
            result.rows.until = time.time() + subject.setting.keep_rows
        return result

    def reference_key(self) -> str:
        return self.keys.get("expected_sql", "expected_sql")

    async def reference_rows(self, case: Case) -> KeptTable | None:
        """The first rows that a case's expected SQL returns. Raises CaseFailed."""
        limits, sql = self._limits(), unfenced(as_text(self.key(case, "expected_sql")))
        if not sql:
            raise CaseFailed("The case has no expected SQL.")
        try:
            database = self._connections.open(self._address.text(case.values))

            def query() -> Rows:
                with database.snapshot(limits) as run:
                    return run(sql)

            rows = await self._connections.use(database, limits, query, 1)
        except (QueryFailed, DatabaseFailed) as error:
            raise CaseFailed(f"The SQL fails: {error}.") from None
        return kept_rows(rows, None, Difference("")).expected

    def _grader(self, database: Database) -> Grader:
        if database not in self._graders:
            stress = None
            if self.stress and isinstance(database, Sqlite):
                from benchwright.criteria.sql.stress import Stress

                stress = Stress(database)
            genie = self.rules == "genie"
            self._graders[database] = Grader(
                database,
                self.ordered,
                digits=self.significant_digits or (_GENIE_DIGITS if genie else None),
                bad_at_once="every miss" if self.mismatch == "bad" else "plain misses" if genie else "nothing",
                stress=stress,
            )
        return self._graders[database]

    def _limits(self) -> Limits:
        return Limits(self.timeout, self.max_rows)

    def _sql(self, subject: Subject) -> str:
        return unfenced(self.output(subject.outputs, "sql"))

    def _addresses(self, setting: Setting) -> list[str]:
        found = setting.benchmark.distinct(list({*self._address.keys, *self.where})) if setting.benchmark else []
        return sorted({self._address.text(values) for values in found if self.selects(values)})
