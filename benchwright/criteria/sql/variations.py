"""Other data that a SQLite database could hold: its own values, dealt anew, under the keys that it declares."""

import random
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import count
from typing import Any

MAX_ROWS, MAX_CELLS = 5000, 100_000
"""Of a larger table, a variation holds an even sample."""
SURELY_UNIQUE = 10
"""A column with this many values and no repeat is taken to be unique, as is a shorter one that is named like a key."""
_NAMED_LIKE_A_KEY = re.compile(r"name|title|code|email|phone|id$|이름|명$|제목|코드|번호", re.IGNORECASE)


def quoted(*names: str) -> str:
    return ", ".join('"' + name.replace('"', '""') + '"' for name in names)


@dataclass
class Reference:
    columns: list[str]
    table: str
    to: list[str]


@dataclass
class Table:
    """Names are in lower case, since SQLite takes them in any."""

    name: str
    columns: dict[str, list[Any]]
    primary: list[str]
    references: list[Reference]
    keys: set[str] = field(default_factory=set)
    """The columns that stay with their row: those that name it, and those that others refer to."""
    unique: set[str] = field(default_factory=set)
    """Not declared so, but too plainly meant so for a repeat to be a fair test."""

    @property
    def free(self) -> list[str]:
        bound = self.keys.union(*(reference.columns for reference in self.references))
        return [name for name in self.columns if name not in bound]


class Original:
    def __init__(self, connection: sqlite3.Connection) -> None:
        listed = connection.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOTNULL").fetchall()
        listed = list(_creatable([row for row in listed if row[0] != "trigger"]))
        self._schema = [sql for _, _, sql in listed]
        self.tables = {name.lower(): _read(connection, name) for kind, name, _ in listed if kind == "table"}
        for table in self.tables.values():
            table.references = [reference for reference in table.references if self._resolve(reference)]
        parents = {name: {one.table for one in table.references} - {name} for name, table in self.tables.items()}
        with suppress(CycleError):
            ordered = TopologicalSorter({name: sorted(of) for name, of in parents.items()}).static_order()
            self.tables = {name: self.tables[name] for name in ordered}

    def vary(self, seed: int) -> bytes:
        """A whole database, serialised."""
        chance = random.Random(seed)
        with closing(sqlite3.connect(":memory:")) as varied:
            for statement in self._schema:
                varied.execute(statement)
            for table in self.tables.values():
                # Fewer rows make for rarer matches, and all rows for more repeats.
                columns = _dealt(table, chance, share=(1, 0.7, 1, 0.4)[seed % 4], redrawn=seed % 3 > 0)
                for reference in table.references:
                    _point_at_parents(columns, reference, _parents(varied, table, columns, reference), chance)
                marks = ", ".join("?" * len(columns))
                insert = f"INSERT OR IGNORE INTO {quoted(table.name)} ({quoted(*columns)}) VALUES ({marks})"
                varied.executemany(insert, zip(*columns.values(), strict=True))
            while sum(
                _delete_orphans(varied, table, one) for table in self.tables.values() for one in table.references
            ):
                pass
            varied.commit()
            varied.execute("PRAGMA user_version = 1")  # A database without a page cannot be serialised.
            return varied.serialize()

    def _resolve(self, reference: Reference) -> bool:
        """SQLite lets a schema refer to what does not exist."""
        if parent := self.tables.get(reference.table):
            reference.to = reference.to or parent.primary
            if len(reference.to) == len(reference.columns) and set(reference.to) <= parent.columns.keys():
                parent.keys.update(reference.to)
                return True
        return False


def _creatable(listed: list[tuple[str, str, str]]) -> Iterator[tuple[str, str, str]]:
    """Not SQLite's own tables, those that a virtual table makes for itself, or what needs an app's own extension."""
    with closing(sqlite3.connect(":memory:")) as trial:
        for kind, name, sql in sorted(listed, key=lambda row: not row[2].upper().startswith("CREATE VIRTUAL")):
            with suppress(sqlite3.Error):
                trial.execute(sql)
                yield kind, name, sql


def _read(connection: sqlite3.Connection, name: str) -> Table:
    described = connection.execute("SELECT lower(name), pk FROM pragma_table_info(?)", [name]).fetchall()
    names = [column for column, _ in described]
    (size,) = connection.execute(f"SELECT count(*) FROM {quoted(name)}").fetchone()
    step, places = max(1, -(-size // min(MAX_ROWS, MAX_CELLS // len(names)))), count()
    connection.create_function("is_sampled", 0, lambda: next(places) % step == 0)
    rows = connection.execute(f"SELECT {quoted(*names)} FROM {quoted(name)} WHERE is_sampled()").fetchall()
    references: dict[int, Reference] = {}
    declared = 'SELECT id, lower("table"), lower("from"), lower("to") FROM pragma_foreign_key_list(?) ORDER BY id, seq'
    for number, parent, column, to in connection.execute(declared, [name]):
        reference = references.setdefault(number, Reference([], parent, []))
        reference.columns.append(column)
        reference.to += [to] if to else []
    table = Table(
        name,
        {column: [row[at] for row in rows] for at, column in enumerate(names)},
        [column for column, place in sorted(described, key=lambda pair: pair[1]) if place],
        [reference for reference in references.values() if set(reference.columns) <= set(names)],
    )
    referring = {column for reference in table.references for column in reference.columns}
    table.keys = set(table.primary) - (referring if len(table.primary) > 1 else set())
    for column, values in table.columns.items():
        if len(set(values)) == len(values) and (len(values) >= SURELY_UNIQUE or _NAMED_LIKE_A_KEY.search(column)):
            table.unique.add(column)
    return table


def _dealt(table: Table, chance: random.Random, *, share: float, redrawn: bool) -> dict[str, list[Any]]:
    """Each column by itself, so that what went together by chance no longer does. No value is made up."""
    size = len(next(iter(table.columns.values())))
    kept = sorted(chance.sample(range(size), max(min(size, 2), round(size * share))))
    dealt: dict[str, list[Any]] = {}
    for together in [*(reference.columns for reference in table.references), *([name] for name in table.columns)]:
        if not table.keys.isdisjoint(together):
            places = kept
        elif redrawn and table.unique.isdisjoint(together):
            places = chance.choices(range(size), k=len(kept))
        else:
            places = chance.sample(range(size), len(kept))
        dealt |= {name: [table.columns[name][at] for at in places] for name in together if name not in dealt}
    return dealt


def _parents(varied: sqlite3.Connection, table: Table, columns: dict[str, list[Any]], to: Reference) -> list[Any]:
    if to.table == table.name.lower():
        return list(zip(*(columns[name] for name in to.to), strict=True))
    return varied.execute(f"SELECT {quoted(*to.to)} FROM {quoted(to.table)}").fetchall()


def _point_at_parents(
    columns: dict[str, list[Any]], reference: Reference, parents: list[Any], chance: random.Random
) -> None:
    there = {tuple(map(str, parent)) for parent in parents}  # A key may be text on one side and a number on the other.
    for at, key in enumerate(zip(*(columns[name] for name in reference.columns), strict=True)):
        if parents and None not in key and tuple(map(str, key)) not in there:
            for name, value in zip(reference.columns, chance.choice(parents), strict=True):
                columns[name][at] = value


def _delete_orphans(varied: sqlite3.Connection, table: Table, reference: Reference) -> int:
    """Rows that a constraint turned away, or tables that refer to each other, can leave some."""
    parents = f"SELECT {quoted(*reference.to)} FROM {quoted(reference.table)}"
    given = " AND ".join(f"{quoted(name)} NOTNULL" for name in reference.columns)
    orphaned = f"{given} AND (({quoted(*reference.columns)}) IN ({parents})) IS NOT 1"
    return varied.execute(f"DELETE FROM {quoted(table.name)} WHERE {orphaned}").rowcount
