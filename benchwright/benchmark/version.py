"""A version of a benchmark, in memory and as a stored file."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import IO, Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from benchwright.benchmark.case import CASE_ID, Case, Role
from benchwright.benchmark.identity import Columns
from benchwright.benchmark.lint import find_warnings
from benchwright.benchmark.origin import CellOrigin, RowOrigin, origin_of
from benchwright.errors import UserError
from benchwright.tables.arrow import number_array, text_array
from benchwright.tables.write import write_table
from benchwright.text import digest, to_json

FORMAT = 1
"""Of the stored file. Later releases must go on opening every earlier one.

Its columns are `id`, `group`, `origin.file`, `origin.sheet`, `origin.row`, `origin.cells`, and `key.<name>` for each
key. The schema's metadata holds, under `benchwright.benchmark`, the JSON that `Benchmark.of` writes. Keys listed there
under `nested` hold JSON in every cell, and the others plain text.
"""
_ABOUT = b"benchwright.benchmark"
_BATCH_ROWS = 10_000


class Benchmark:
    """Immutable: every list and case that it hands out is the caller's own, except `ids`."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table
        self._about = json.loads(table.schema.metadata[_ABOUT])

    @classmethod
    def of(
        cls,
        name: str,
        keys: Mapping[str, Role],
        columns: Columns,
        *,
        ids: Sequence[str],
        groups: Sequence[str],
        rows_from: Sequence[RowOrigin],
        cells_from: Sequence[Mapping[str, CellOrigin] | None],
    ) -> Self:
        nested = [key for key in keys if any(isinstance(value, list | dict) for value in columns[key])]
        # The hash is of plain values, so that it depends neither on the source's format nor on Arrow's layout.
        content = [digest(ids, 64), digest(groups, 64), {key: [keys[key], digest(columns[key], 64)] for key in keys}]
        about = {
            "format": FORMAT,
            "name": name,
            "version": digest(content, 12),
            "keys": keys,
            "nested": nested,
            "warnings": find_warnings(ids, keys, columns),
        }
        arrays = {
            "id": text_array(ids),
            "group": text_array(groups),
            "origin.file": text_array([origin.file for origin in rows_from]),
            "origin.sheet": text_array([origin.sheet for origin in rows_from]),
            "origin.row": number_array([origin.row for origin in rows_from], whole=True),
            "origin.cells": text_array([to_json(cells) if cells else None for cells in cells_from]),
        }
        for key in keys:
            arrays[f"key.{key}"] = text_array(list(map(to_json, columns[key])) if key in nested else columns[key])
        return cls(pa.Table.from_arrays(list(arrays.values()), names=list(arrays), metadata={_ABOUT: to_json(about)}))

    @property
    def name(self) -> str:
        return str(self._about["name"])

    @property
    def version(self) -> str:
        """A hash of the ids, groups, keys, roles and values. The name, origins and order of keys are no part of it."""
        return str(self._about["version"])

    @property
    def keys(self) -> dict[str, Role]:
        return dict(self._about["keys"])

    @property
    def warnings(self) -> list[str]:
        return list(self._about["warnings"])

    @cached_property
    def ids(self) -> list[str]:
        return self._column("id")

    def __len__(self) -> int:
        return int(self._table.num_rows)

    def values(self, key: str, start: int = 0, stop: int | None = None) -> list[Any]:
        texts = self._column(f"key.{key}", start, stop)
        return list(map(json.loads, texts)) if key in self._about["nested"] else texts

    def cases(self, start: int = 0, stop: int | None = None) -> list[Case]:
        def by_role(role: Role) -> Iterator[dict[str, Any]]:
            keys = [key for key, its_role in self.keys.items() if its_role == role]
            rows = zip(*(self.values(key, start, stop) for key in keys), strict=True) if keys else repeat(())
            return (dict(zip(keys, row, strict=True)) for row in rows)

        ids, groups = self._column("id", start, stop), self._column("group", start, stop)
        return list(map(Case, ids, groups, by_role("input"), by_role("reference"), by_role("metadata")))

    @property
    def groups(self) -> list[str]:
        return self._column("group")

    def origins(self) -> Callable[[int, str], CellOrigin]:
        """Gives the origin of a cell, by its case's position and its key."""
        rows = list(map(RowOrigin, *(self._column(f"origin.{part}") for part in RowOrigin._fields)))
        cells = self._column("origin.cells")
        return lambda position, key: origin_of(key, rows[position], json.loads(cells[position] or "{}"))

    def distinct(self, keys: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Each combination of these keys' values once, in order of first appearance."""
        nested = self._about["nested"]
        columns = [self._column(f"key.{key}") for key in keys]
        for row in dict.fromkeys(zip(*columns, strict=True) if columns else repeat((), len(self))):
            yield {key: json.loads(text) if key in nested else text for key, text in zip(keys, row, strict=True)}

    def rows(self) -> Iterator[Sequence[Any]]:
        """Each case's id, then its value for each key."""
        for start in range(0, len(self), _BATCH_ROWS):
            stop = start + _BATCH_ROWS
            values = (self.values(key, start, stop) for key in self.keys)
            yield from zip(self._column("id", start, stop), *values, strict=True)

    def export(self, path: Path) -> None:
        write_table(path, [CASE_ID, *self.keys], self.rows())

    def write(self, file: IO[bytes]) -> None:
        pq.write_table(self._table, file, compression="zstd")

    @classmethod
    def read(cls, file: IO[bytes]) -> Self:
        try:
            benchmark = cls(pq.ParquetFile(file).read(use_threads=False))
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
            raise UserError("this is not a stored benchmark version, or it is damaged. Build it again.") from None
        if benchmark._about["format"] > FORMAT:
            raise UserError("this benchmark version was stored by a newer Benchwright. Upgrade to open it.")
        return benchmark

    def _column(self, name: str, start: int = 0, stop: int | None = None) -> list[Any]:
        values: list[Any] = self._table.column(name)[start:stop].to_pylist()
        return values
