"""The benchmark's table, and saving what was edited in it."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from benchwright.authoring.saving import Unsaved, save, seen
from benchwright.authoring.standing import reference_rows
from benchwright.benchmark.origin import WHOLE_ROW
from benchwright.errors import UserError
from benchwright.web.paging import PAGE_ROWS, Paging
from benchwright.web.visit import Visit

router = APIRouter()

PAGE_CELLS = 2000
"""A wide table has fewer rows to a page."""


class Query(BaseModel):
    case: str | None = None
    key: str
    unsaved: dict[str, str]
    """The case's cells as they have been typed."""


@router.get("/benchmarks")
def benchmarks(visit: Visit) -> Response:
    return visit.draw("benchmarks.html", configs=visit.site.pipelines())


@router.get("/benchmark")
def table(visit: Visit, config: str, q: str = "", page: int = 1, left_out: bool = False) -> Response:
    standing = visit.site.standing(config)
    cases = standing.table
    size = max(5, min(PAGE_ROWS, PAGE_CELLS // len(cases.keys)))
    shown: list[dict[str, Any]]
    if left_out:
        paging = Paging(len(cases.left_out), page, size)
        shown = [
            {"id": case.case_id, "cells": case.values, "note": case.why, "origins": {}}
            for case in cases.left_out[paging.rows]
        ]
    else:
        found = standing.search(q)
        paging = Paging(len(found), page, size)
        shown = [
            {
                "id": cases.ids[at],
                "cells": cases.row(at),
                "origins": {key: standing.origin(at, key) for key in (WHOLE_ROW, *cases.keys)},
            }
            for at in found[paging.rows]
        ]
    return visit.draw(
        "benchmark.html",
        config=config,
        standing=standing,
        cases=shown,
        paging=paging,
        q=q,
        left_out=left_out,
        seen=seen,
    )


@router.post("/benchmark/save")
def save_edits(visit: Visit, config: str, unsaved: Unsaved, trial: bool = False) -> Response:
    saved = save(visit.site.config(config), unsaved, visit.signature, trial=trial)
    return visit.draw("saving.html", 409 if saved.conflicts else 200, saved=saved)


@router.post("/benchmark/sql")
def run_reference(visit: Visit, config: str, query: Query) -> Response:
    cases = visit.site.standing(config).table
    rows = {case.case_id: case.values for case in cases.left_out}
    if query.case in cases.positions:
        rows[query.case] = cases.row(cases.positions[query.case])
    if query.case is not None and query.case not in rows:
        raise UserError(f'there is no case "{query.case}".')
    values = rows.get(query.case or "", cases.constants) | query.unsaved
    found = reference_rows(visit.site.config(config), query.key, values, cases.keys)
    return visit.draw("reference.html", sql=values.get(query.key), table=found)
