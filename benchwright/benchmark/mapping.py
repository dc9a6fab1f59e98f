"""The `map` stage: ingested rows become cases, with their ids and groups."""

from collections.abc import Sequence
from typing import Any

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.identity import case_ids, groups
from benchwright.benchmark.ingest import Ingested
from benchwright.benchmark.version import Benchmark, Origin
from benchwright.config.sources import KeyMap


def map_cases(name: str, ingested: Ingested, key_map: KeyMap, *, database_keys: Sequence[str] = ()) -> Benchmark:
    """`database_keys` say which database a case is asked of, since the same SQL on another one is another question."""

    def appended(key: str) -> list[Any]:
        return [value for rows in ingested.sources for value in rows.columns.get(key) or [None] * len(rows.numbers)]

    columns = {key: appended(key) for key in ingested.keys}
    ids = case_ids(appended(CASE_ID), ingested.keys, columns)
    names = key_map.group
    if names is None:
        names = ["expected_sql", *sorted(set(database_keys))] if "expected_sql" in columns else []
    by = [columns[key] for key in map(ingested.key_named, names) if key]
    origins = [Origin(rows.file, rows.sheet, number) for rows in ingested.sources for number in rows.numbers]
    return Benchmark.of(name, ingested.keys, columns, ids=ids, groups=groups(ids, by), origins=origins)
