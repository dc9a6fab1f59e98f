"""The list of runs, a run, its comparison, and one case."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.responses import RedirectResponse

from benchwright.analysis.gates import check_gates
from benchwright.analysis.listing import Selection
from benchwright.analysis.summary import brought_up_to_date
from benchwright.analysis.trend import trends
from benchwright.errors import UserError
from benchwright.report.case import find_case
from benchwright.store.run import FINISHED
from benchwright.web import charts, views
from benchwright.web.drawing import url
from benchwright.web.paging import PAGE_ROWS
from benchwright.web.visit import Visit

router = APIRouter()

Asked = Annotated[Selection, Depends()]


@router.get("/")
def runs(visit: Visit, pipeline: str = "", target: str = "", page: int = 1) -> Response:
    store, first = visit.site.store, min(max(0, page - 1), 10**6) * PAGE_ROWS
    names = store.targets()
    target = target if any(target == one and pipeline in ("", of) for of, one in names) else ""
    found = list(islice(store.runs(pipeline, target), first, first + PAGE_ROWS + 1))
    listed = brought_up_to_date(found[:PAGE_ROWS], store)
    charted = pipeline or (listed[0].pipeline if listed else "")
    return visit.draw(
        "runs.html",
        runs=listed,
        changes=trends(listed + found[PAGE_ROWS:]),
        charted=charted,
        charts=charts.trends([run for run in listed if run.pipeline == charted]),
        approved=set(store.approved().values()),
        names=names,
        pipeline=pipeline,
        target=target,
        page=max(1, page),
        has_older=len(found) > PAGE_ROWS,
    )


@router.get("/compare")
def compare_ticked(visit: Visit) -> Response:
    """The earlier of the two is the baseline. One command's runs start together: then it is the one without any."""
    if len(ticked := visit.request.query_params.getlist("run")) != 2:
        raise UserError("tick exactly two runs to compare.")
    baseline, candidate = sorted(
        map(visit.site.store.find, ticked), key=lambda run: (run.started_at, bool(run.baseline))
    )
    return RedirectResponse(url(f"/runs/{candidate.id}/comparison", baseline=baseline.id), 303)


@router.get("/runs/{run_id}")
def run_page(visit: Visit, run_id: str, asked: Asked, page: int = 1) -> Response:
    stored = visit.site.open(run_id)
    run, (paging, cases) = visit.site.summary(stored), views.run_cases(stored, asked, page)
    return visit.draw(
        "run.html",
        run=run,
        approved=run.id in visit.site.store.approved().values(),
        gates=check_gates(run.gates, run, None) if run.gates and not run.baseline and run.finished_at else [],
        slices=visit.site.slices(stored),
        asked=asked,
        paging=paging,
        cases=cases,
        link=lambda case_id, **more: url(f"/runs/{run.id}/case", id=case_id, **more),
    )


@router.get("/runs/{run_id}/comparison")
def comparison(visit: Visit, run_id: str, asked: Asked, baseline: str = "", page: int = 1) -> Response:
    site = visit.site
    candidate = site.open(run_id)
    run, other = site.summary(candidate), site.baseline(candidate.run, baseline)
    recent = islice(site.store.runs(run.pipeline), PAGE_ROWS)
    others = [one for one in recent if one.id != run.id and one.status in FINISHED]
    values = {"run": run, "others": others, "baseline": other and other.run, "asked": asked}
    try:
        weighed = site.weighed(other, candidate) if other else None
    except UserError as error:
        return visit.draw("comparison.html", 400, weighed=None, fault=site.explain(error), **values)
    if not weighed:
        return visit.draw("comparison.html", weighed=None, fault=None, **values)
    paging, cases = views.moved_cases(weighed, asked, page)
    against = weighed.pairing.baseline.run.id
    return visit.draw(
        "comparison.html",
        weighed=weighed,
        slices=candidate.rows_by_value(),
        paging=paging,
        cases=cases,
        link=lambda case_id, **more: url(f"/runs/{run.id}/case", id=case_id, baseline=against, **more),
        **values,
    )


@router.get("/runs/{run_id}/case")
def case(
    visit: Visit, run_id: str, id: str, baseline: str = "", repetition: int = 1, before: int = 0, criterion: str = ""
) -> Response:
    """`before` is the baseline's repetition, where that is another."""
    stored = visit.site.open(run_id)
    run, attempts = stored.run, find_case(stored, id)
    sides = [(run, attempts[min(max(1, repetition), len(attempts)) - 1])]
    other, duel = visit.site.baseline(run, baseline) if baseline else None, None
    if other and (earlier := list(other.attempts([attempts[0].case.id]))):
        sides.insert(0, (other.run, earlier[min(max(1, before or repetition), len(earlier)) - 1]))
        if run.pairwise and run.baseline == other.run.id and visit.site.store.has(run.pairwise):
            duel = next(visit.site.open(run.pairwise).attempts([attempts[0].case.id]), None)
    return visit.draw("case.html", run=run, sides=sides, attempts=attempts, duel=duel, criterion=criterion)
