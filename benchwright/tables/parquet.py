"""Parquet."""

import json
import math
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchwright.errors import UserError
from benchwright.tables import limits
from benchwright.tables.arrow import number_array, text_array
from benchwright.tables.cells import Cell, Row, iso_moment, unless_blank
from benchwright.tables.table import Request, Table
from benchwright.text import as_text, to_json

_BATCH_ROWS = 2048


def read(path: Path, request: Request) -> Table:
    with _opened(path) as file:
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        limits.check_size(f"{path.name} unpacks to", unpacked, limits.UNPACKED_BYTES["parquet"])
        # pandas stores the row numbers of a filtered frame as a column.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]

    def rows() -> Iterator[Row]:
        with _opened(path) as file:
            batches = file.iter_batches(_BATCH_ROWS, columns=names)
            records = (cells for batch in batches for cells in zip(*map(_cells, batch.columns), strict=True))
            yield from enumerate(map(list, records), 1)

    return Table(path.name, names, rows)


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as handle:
        try:
            yield pq.ParquetFile(handle, arrow_extensions_enabled=True, pre_buffer=False, buffer_size=2**20)
        except UnicodeDecodeError:
            raise UserError(f"{path.name} has a column of bytes that are not text. Export it without.") from None
        except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
            raise UserError(f"{path.name} is damaged, or is not Parquet ({error}). Export it again.") from None


def _cells(column: pa.Array) -> list[Cell]:
    if isinstance(column.type, pa.JsonType):
        values = [text and json.loads(text) for text in column.storage.to_pylist()]
    elif pa.types.is_float32(column.type):  # Widened as it is, 0.1 would become 0.10000000149.
        values = [text and float(text) for text in column.cast(pa.string()).to_pylist()]
        values = list(map(_plain, values))
    else:
        values = list(map(_plain, column.to_pylist(maps_as_pydicts="strict")))
    return [value if isinstance(value, list | dict) else unless_blank(_text(value)) for value in values]


def _text(value: Any) -> str:
    # A dataframe turns a column of whole numbers into floats as soon as one is missing.
    return str(int(value)) if isinstance(value, float) and value.is_integer() and abs(value) < 1e16 else as_text(value)


def _plain(value: Any) -> Any:
    """The value as JSON would hold it."""
    match value:
        case str() | int() | None:
            return value
        case float():
            return None if math.isnan(value) else value
        case list():
            return list(map(_plain, value))
        case dict():  # Each struct is padded with the fields of all the others, such as another tool's arguments.
            return {str(key): _plain(item) for key, item in value.items() if item is not None}
        case datetime():
            return iso_moment(value)
        case date() | time():
            return value.isoformat()
        case Decimal():
            return format(value, "f")
        case bytes():
            return value.decode()
    return str(value)


def write(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # A column's type is known only after the last row, so the rows wait on disk.
    kinds: list[set[type]] = [set() for _ in columns]
    remaining = iter(rows)
    batches = 0
    with tempfile.TemporaryFile(dir=path.parent) as spool:
        while batch := list(zip(*islice(remaining, _BATCH_ROWS), strict=True)):
            for seen, values in zip(kinds, batch, strict=True):
                seen.update(_kind(value) for value in values if value is not None)
            pickle.dump(batch, spool)
            batches += 1
        spool.seek(0)
        schema = pa.schema([(name, _array([], seen).type) for name, seen in zip(columns, kinds, strict=True)])
        with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for _ in range(batches):
                writer.write_batch(
                    pa.RecordBatch.from_arrays(list(map(_array, pickle.load(spool), kinds)), schema=schema)
                )


def _kind(value: Any) -> type:
    if isinstance(value, list | dict):
        return dict
    if isinstance(value, float):
        return float
    return int if type(value) is int and abs(value) <= 2**53 else str


def _array(values: Sequence[Any], kinds: set[type]) -> pa.Array:
    if kinds and kinds <= {int, float}:
        return number_array(values, whole=float not in kinds)
    encode = to_json if dict in kinds else as_text
    texts = text_array([None if value is None else encode(value) for value in values])
    return pa.ExtensionArray.from_storage(pa.json_(texts.type), texts) if dict in kinds else texts
