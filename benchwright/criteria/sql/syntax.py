"""What can be told about a query from its text."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sqlglot
from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import SqlglotError

from benchwright.criteria.sql.query import NO_QUERY, ONLY_READING, QueryFailed, first_line

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

SEVERAL = "it holds more than one statement"

_WRITING = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock, exp.NextValueFor, exp.PropertyEQ)
_REACHING_OUT_OF_MYSQL = re.compile(
    r"/\*M?!"  # MySQL runs what stands in such a comment.
    r"|\b(outfile|dumpfile|load_file|get_lock|sys_exec|sys_eval|set_var|max_execution_time)\b",
    re.IGNORECASE,
)
_REACHING_OUT = re.compile(
    _REACHING_OUT_OF_MYSQL.pattern + r"|\b(open(rowset|datasource|query)|external_query|read_files|http_request"
    r"|java_method|nextval|setval|set_config|dblink\w*|lo_(im|ex)port|pg_(read|ls|terminate|cancel)_\w+)\b"
    r"|\b(xp_|utl_|dbms_|system\$)\w+|\b(file|url|s3|hdfs|remote|executable|reflect)\s*\(",
    re.IGNORECASE,
)
_READ_IN_SEVERAL_WAYS = re.compile(r"""--[^ \t\r\n]|\r(?!\n)|\\['"`]|/\*(?:(?!\*/).)*/\*""", re.DOTALL)
"""Servers and their settings disagree on where such a comment or string ends."""
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In)

Literal = str | int | float


def known_dialect(name: str) -> str | None:
    return name if Dialect.get(name) else None


def require_plain_query(sql: str, dialect: str | None) -> None:
    if found := (_REACHING_OUT_OF_MYSQL if dialect == "mysql" else _REACHING_OUT).search(sql):
        raise QueryFailed(f"it holds {found[0]}, which can do more than read")
    if _READ_IN_SEVERAL_WAYS.search(sql.rstrip("; \t\r\n").rpartition(";")[0]):
        raise QueryFailed("a server could read it as more than one statement, and so it is not sent")
    statements = _statements(sql, dialect)
    if len(statements) != 1:
        raise QueryFailed(SEVERAL if statements else NO_QUERY)
    if not isinstance(statements[0], exp.Query | exp.Values) or statements[0].find(*_WRITING):
        raise QueryFailed(ONLY_READING)


def is_pivot(sql: str) -> bool:
    tree = _tree(sql, "duckdb")
    return isinstance(tree, exp.Query | exp.Pivot) and bool(tree.find(exp.Pivot)) and not tree.find(exp.DML, exp.DDL)


def sorts_its_rows(sql: str, dialect: str | None) -> bool:
    tree = _tree(sql, dialect)
    return bool(tree.unnest().args.get("order") or tree.args.get("order")) if tree else "order by" in sql.lower()


def compared_values(sql: str) -> Iterator[tuple[str, Literal]]:
    """In SQLite's dialect, the values that columns are compared with, each with its column's name."""
    tree = _tree(sql, "sqlite")
    for comparison in tree.find_all(*_COMPARISONS) if tree else ():
        sides = list(comparison.iter_expressions())
        column = next((side for side in sides if isinstance(side, exp.Column)), None)
        for side in sides if column else ():
            if column and (side.is_string or side.is_number):
                with suppress(ValueError, ArithmeticError):
                    value = side.to_py()
                    yield column.name.lower(), value if isinstance(value, str | int) else float(value)


def with_ties_broken(sql: str, width: int, *, descending: bool) -> str | None:
    """The SQLite query with every LIMIT made to prefer the first of tied rows, or the last. None if it cannot be."""
    if not (tree := _tree(sql, "sqlite")):
        return None
    tree = tree.copy()
    for query in [query for query in tree.find_all(exp.Select, exp.SetOperation) if query.args.get("limit")]:
        if query.is_star and query is not tree:
            return None
        places = range(1, 1 + (width if query is tree else len(query.selects)))
        query.order_by(*(f"{place} {'DESC' * descending}" for place in places), dialect="sqlite", copy=False)
    return tree.sql("sqlite")


def _statements(sql: str, dialect: str | None) -> list[exp.Expr]:
    try:
        return [tree for tree in sqlglot.parse(sql, dialect) if tree and not isinstance(tree, exp.Semicolon)]
    except (SqlglotError, RecursionError) as error:
        raise QueryFailed(f"it cannot be parsed, and so is not sent: {first_line(error)}") from None


@lru_cache(maxsize=64)
def _tree(sql: str, dialect: str | None) -> exp.Expr | None:
    with suppress(QueryFailed):
        if len(statements := _statements(sql, dialect)) == 1:
            return statements[0]
    return None
