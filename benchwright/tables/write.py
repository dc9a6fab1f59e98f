"""Rows into any table file."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchwright.tables.files import check_place, replacing
from benchwright.tables.formats import format_of, kind_of


def check_writable(path: Path) -> None:
    """Lets a command fail before its work rather than after it."""
    kind_of(path)
    check_place(path)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Streams rows of text, numbers, lists, dicts and None. Where a format has no nested values, they become JSON."""
    write = format_of(path).write
    with replacing(path) as temporary:
        write(temporary, columns, rows)
