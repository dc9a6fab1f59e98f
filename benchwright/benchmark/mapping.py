"""The `map` stage: ingested rows become cases, with their ids and groups."""

from collections.abc import Sequence
from typing import Any

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.identity import case_ids
from benchwright.benchmark.ingest import Ingested
from benchwright.benchmark.origin import RowOrigin
from benchwright.benchmark.source import constant_of
from benchwright.benchmark.table import CaseTable
from benchwright.benchmark.values import LIST_KEYS, to_value
from benchwright.config.sources import KeyMap


def map_cases(ingested: Ingested, key_map: KeyMap, *, database_keys: Sequence[str] = ()) -> CaseTable:
    """`database_keys` say which database a case is asked of, since the same SQL on another one is another question."""

    def appended(key: str) -> list[Any]:
        return [value for rows in ingested.sources for value in rows.columns.get(key) or [None] * len(rows.numbers)]

    columns = {key: appended(key) for key in ingested.keys}
    ids = case_ids(appended(CASE_ID), ingested.keys, columns)
    group_by = ["expected_sql", *sorted(set(database_keys))] if key_map.group is None else key_map.group
    rows_from = [RowOrigin(rows.file, rows.sheet, number) for rows in ingested.sources for number in rows.numbers]
    constants = {
        key: to_value(constant_of(binding), is_list=key in LIST_KEYS, refuse_errors=False, key=key)
        for key, binding in key_map.bindings.items()
    }
    headers = {
        key: [rows.headers[key] for rows in ingested.sources if key in rows.headers]
        for key in (CASE_ID, *ingested.keys)
    }
    return CaseTable(dict(ingested.keys), columns, ids, rows_from, group_by, constants, headers)
