"""What stands behind a result's reason, in a terminal: its details, and the rows that SQL returned."""

import re
from typing import Any

from benchwright.report.screen import Screen
from benchwright.report.wording import words
from benchwright.results import KeptTable, Result
from benchwright.text import as_text, count, harmless

MOST_COLUMNS = 10
"""More do not fit side by side."""
_NOT_PLAINLY_TEXT = re.compile(r"|NULL|True|False|[-+.\deE]*\d[-+.\deE]*|[\s'].*|.*\s", re.DOTALL)


def print_details(screen: Screen, result: Result) -> None:
    lines, tables = laid_out(result)
    screen.labelled(lines)
    for table in tables:
        _table(screen, *table)
    if result.rows:
        _rows(screen, "Expected", result.rows.expected, "the target's result")
        _rows(screen, "Returned", result.rows.actual, "the expected result")
    if tables or result.rows:
        screen.line()


def laid_out(result: Result) -> tuple[list[tuple[str, str]], list[tuple[str, list[str], list[list[str]]]]]:
    """Its details: labelled lines, and tables with their heading, columns and rows."""
    details = {words(name): value for name, value in (result.details or {}).items() if value not in (None, "", [], {})}
    tables = []
    for name, items in details.items():
        if _is_table(items):
            columns = list(dict.fromkeys(key for item in items for key in item))
            rows = [[_lines(item.get(key)) for key in columns] for item in items]
            tables.append((name, list(map(words, columns)), rows))
    return [(name, _lines(value)) for name, value in details.items() if not _is_table(value)], tables


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) and item for item in value)


def _lines(value: Any) -> str:
    return "\n".join(map(as_text, value)) if isinstance(value, list) else as_text(value)


def _rows(screen: Screen, side: str, table: KeptTable | None, other: str) -> None:
    if table is None:
        return
    heading = f"{side}: {extent(table)}"
    heading += f". * marks those that {other} lacks." if table["differing"] else "."
    rows = [["*" if at < table["differing"] else "", *map(sql_cell, row)] for at, row in enumerate(table["rows"])]
    _table(screen, heading, ["", *table["columns"]], rows)


def extent(table: KeptTable) -> str:
    kept = f", of which {len(table['rows']):,} are kept" if len(table["rows"]) < table["total"] else ""
    return count(table["total"], "row") + kept


def sql_cell(value: Any) -> str:
    """NULL, '' and 'NULL' differ, as do 1 and '1'."""
    if isinstance(value, str):
        return f"'{value}'" if _NOT_PLAINLY_TEXT.fullmatch(value) else value
    return "NULL" if value is None else as_text(value)


def _table(screen: Screen, heading: str, columns: list[str], rows: list[list[str]]) -> None:
    screen.line(f"\n  {heading}", "dim")
    if len(columns) > MOST_COLUMNS:
        for number, row in enumerate(rows, 1):
            cells = (f"{column}: {cell}" if column else cell for column, cell in zip(columns, row, strict=False))
            screen.labelled([(str(number), " | ".join(filter(None, cells)))])
        return
    names: list[str] = []
    for name in map(harmless, columns):
        while name in names:  # A query may select a column twice.
            name += " "
        names.append(name)
    screen.table([dict(zip(names, row, strict=False)) for row in rows])
