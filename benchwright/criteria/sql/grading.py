"""One case's verdict: both queries are run, their rows compared, and a label given."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from benchwright.criteria.sql.difference import Difference, difference, kept_rows
from benchwright.criteria.sql.mapping import TooAmbiguous
from benchwright.criteria.sql.query import Database, DatabaseFailed, Limits, QueryFailed, Rows, Run
from benchwright.errors import CaseFailed
from benchwright.models.calls import Trace
from benchwright.results import Result, passed, pending
from benchwright.text import count

if TYPE_CHECKING:
    from benchwright.criteria.sql.stress import Stress


@dataclass
class Grader:
    database: Database
    ordered: bool | Literal["auto"]
    digits: int | None
    bad_at_once: Literal["every miss", "plain misses", "nothing"]
    stress: "Stress | None"

    def grade(self, expected_sql: str, sql: str, limits: Limits, trace: Trace) -> Result:
        expected = actual = found = None
        with self.database.snapshot(limits) as run:
            try:
                expected = _traced(run, expected_sql, "expected SQL", trace) if expected_sql else None
            except QueryFailed as error:
                raise CaseFailed(f"The benchmark's expected SQL fails: {error}.") from None
            try:
                actual = None if not sql else expected if sql == expected_sql else _traced(run, sql, "SQL", trace)
                found = None if actual else Difference("The target gave no SQL.")
            except QueryFailed as error:
                found = Difference(f"The SQL fails: {error}.")
        if not expected:
            found = Difference(f"The case has no expected SQL to compare with. {found.reason if found else ''}".strip())
            return _with_rows(pending(found.reason), None, actual, found)
        try:
            if actual:
                found = difference(expected, actual, ordered=self._in_order(expected_sql), digits=self.digits)
        except TooAmbiguous:
            found = Difference("Too many columns hold the same values to tell whether the rows match.")
            return _with_rows(pending(found.reason), expected, actual, found)
        if found:
            result = passed(False, found.reason) if self._is_bad(expected, actual) else pending(found.reason)
            return _with_rows(result, expected, actual, found)
        size = len(expected.rows)
        reason = (
            f"The same {count(size, 'row')} as expected." if size else "Both results are empty, which proves little."
        )
        if self.stress and sql != expected_sql:
            stressed = self.stress.find(expected_sql, sql, limits, self.digits)
            if not isinstance(stressed, int):
                lucky = f"{reason} That may be luck, since they differ on a variation of the data. {stressed[2].reason}"
                return _with_rows(pending(lucky), *stressed)
            agreed = f"They also agree on {count(stressed, 'variation')} of the data."
            reason += f" {agreed if stressed else 'No variation of the data could test that.'}"
        return _with_rows(passed(True, reason), expected, actual, None)

    def _in_order(self, expected_sql: str) -> bool:
        if self.ordered != "auto":
            return self.ordered
        from benchwright.criteria.sql.syntax import sorts_its_rows

        return sorts_its_rows(expected_sql, self.database.dialect)

    def _is_bad(self, expected: Rows, actual: Rows | None) -> bool:
        if self.bad_at_once != "plain misses":
            return self.bad_at_once == "every miss"
        if not actual or not actual.rows or len(actual.columns) > len(expected.columns):
            return True
        return all(len(result.rows) == len(result.columns) == 1 for result in (expected, actual))


def _traced(run: Run, sql: str, name: str, trace: Trace) -> Rows:
    span = trace.begin(name, started := time.time())
    span["request"] = {"sql": sql}
    try:
        rows = run(sql)
        span["reply"] = count(len(rows.rows), "row")
        return rows
    except (QueryFailed, DatabaseFailed) as error:
        span["error"] = str(error)
        raise
    finally:
        span["seconds"] = round(time.time() - started, 3)


def _with_rows(result: Result, expected: Rows | None, actual: Rows | None, found: Difference | None) -> Result:
    result.rows = kept_rows(expected, actual, found)
    return result
