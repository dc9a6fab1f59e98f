"""The kinds of table file."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, cast

from benchwright.errors import UserError
from benchwright.tables.table import Request, Table

MODULES = {".csv": "delimited", ".tsv": "delimited", ".xlsx": "xlsx", ".jsonl": "jsonl", ".parquet": "parquet"}


class Format(Protocol):
    def read(self, path: Path, request: Request) -> Table: ...

    def write(self, path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None: ...


def kind_of(path: Path) -> str:
    if (kind := MODULES.get(path.suffix.lower())) is None:
        raise UserError(f"{path.name} is not a supported type of file. Use one of: {', '.join(MODULES)}.")
    return kind


def format_of(path: Path) -> Format:
    """Imported on demand, so that a csv file does not wait for the libraries behind xlsx and Parquet."""
    return cast(Format, import_module(f"benchwright.tables.{kind_of(path)}"))
