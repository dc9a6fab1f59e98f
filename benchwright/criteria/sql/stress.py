"""Finding lucky matches: two queries that agree on the data at hand, and on no other."""

import random
import re
import sqlite3
from contextlib import closing, suppress
from threading import Lock

from benchwright.criteria.sql import syntax
from benchwright.criteria.sql.difference import Difference, difference
from benchwright.criteria.sql.mapping import TooAmbiguous
from benchwright.criteria.sql.query import Limits, QueryFailed, Rows, Run, TooLate
from benchwright.criteria.sql.sqlite import Sqlite, confined
from benchwright.criteria.sql.variations import Original, Table, quoted

VARIATIONS = 16


class Stress:
    def __init__(self, database: Sqlite) -> None:
        self._database, self._making = database, Lock()
        self._tables: dict[str, Table] = {}
        self._variations: list[bytes] = []

    def make(self) -> None:
        with self._making:
            if not self._variations:
                with self._database.connect() as connection:
                    original = Original(connection)
                    self._tables, self._variations = original.tables, list(map(original.vary, range(VARIATIONS)))

    def find(
        self, expected_sql: str, sql: str, limits: Limits, digits: int | None
    ) -> tuple[Rows, Rows, Difference] | int:
        """The first variation on which the queries differ, or else on how many they were seen to agree."""
        self.make()
        values = list(dict.fromkeys([*syntax.compared_values(expected_sql), *syntax.compared_values(sql)]))
        agreed = 0
        for seed, variation in enumerate(self._variations):
            with closing(sqlite3.connect(":memory:")) as connection, suppress(TooAmbiguous):
                connection.deserialize(variation)
                if seed % 2:
                    self._plant(connection, values, random.Random(seed))
                run = confined(connection, limits)
                try:
                    expected, actual = run(expected_sql), run(sql)
                except TooLate:
                    break  # The other variations would only repeat it.
                except QueryFailed:
                    continue
                found = difference(expected, actual, digits=digits)
                if not found or (_is_nothing(expected) and _is_nothing(actual)):
                    agreed += 1
                elif not (_cuts_a_tie(run, expected_sql, expected, actual) or _cuts_a_tie(run, sql, actual, expected)):
                    return expected, actual, found
        return agreed

    def _plant(
        self, connection: sqlite3.Connection, values: list[tuple[str, syntax.Literal]], chance: random.Random
    ) -> None:
        """Puts the queries' own values into the data, where alone > differs from >=, and 'usa' from 'USA'."""
        for column, value in values:
            for table in (table for table in self._tables.values() if column in table.free):
                name, key = quoted(table.name), quoted(*table.primary) or "rowid"
                size, present = connection.execute(
                    f"SELECT count(*), total({quoted(column)} = ?) FROM {name}", [_storable(value)]
                ).fetchone()
                if size and not present:
                    rows = 1 if column in table.unique else max(1, size // 5)
                    chosen = f"SELECT {key} FROM {name} LIMIT {rows} OFFSET {chance.randrange(size - rows + 1)}"
                    update = f"UPDATE OR IGNORE {name} SET {quoted(column)} = ? WHERE ({key}) IN ({chosen})"
                    with suppress(sqlite3.Error):  # A strict table refuses a value of another type.
                        connection.execute(update, [_storable(value)])


def _storable(value: syntax.Literal) -> syntax.Literal:
    return float(value) if isinstance(value, int) and abs(value) >= 2**63 else value


def _is_nothing(result: Rows) -> bool:
    """Over no rows, max() gives NULL where ORDER BY with LIMIT gives no row."""
    return len(result.rows) <= 1 and all(cell is None for row in result.rows for cell in row)


def _cuts_a_tie(run: Run, sql: str, result: Rows, other: Rows) -> bool:
    """Whether a LIMIT chose among tied rows, so that other rows would have been as right."""
    if not re.search(r"\blimit\b", sql, re.IGNORECASE):
        return False
    if len(result.rows) == 1 and set(result.rows) == set(other.rows):  # The tied rows look alike.
        return True
    first, last = (syntax.with_ties_broken(sql, len(result.columns), descending=down) for down in (False, True))
    try:
        return not first or not last or difference(run(first), run(last)) is not None
    except QueryFailed:
        return True
