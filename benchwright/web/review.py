"""Labelling results, one at a time."""

from itertools import islice
from typing import Any

from fastapi import APIRouter, BackgroundTasks, Response
from pydantic import BaseModel

from benchwright.analysis.summary import brought_up_to_date
from benchwright.authoring.opening import build_with
from benchwright.errors import UserError
from benchwright.provenance import acting_for
from benchwright.review.labelling import Verdict, give, read_score, require_finished, settle
from benchwright.review.queue import Place, awaiting, items, places_of
from benchwright.review.references import make_reference
from benchwright.store.labels import Label
from benchwright.store.run import Run
from benchwright.store.stored_run import StoredRun
from benchwright.web import flow_runs
from benchwright.web.drawing import url
from benchwright.web.paging import PAGE_ROWS
from benchwright.web.visit import Visit

router = APIRouter()

LISTED_NEXT = 12


class Answer(BaseModel):
    case: str
    criterion: str
    repetition: int
    label: str
    """Good, bad or a score. Blank takes a label back."""
    note: str = ""
    as_reference: bool = False
    seen: str = ""
    """The id of the label that the result had when it was shown."""


@router.get("/reviews")
def reviews(visit: Visit) -> Response:
    store = visit.site.store
    drawn = store.labels.runs_with_draws()

    def waits(run: Run) -> bool:
        return run.id in drawn or any(summary.pending for summary in run.criteria.values())

    waiting = (brought_up_to_date([run], store)[0] for run in store.runs() if run.finished_at and waits(run))
    runs = list(islice(filter(waits, waiting), PAGE_ROWS + 1))
    return visit.draw("reviews.html", runs=runs[:PAGE_ROWS], has_older=len(runs) > PAGE_ROWS)


@router.get("/runs/{run_id}/review")
def review(visit: Visit, run_id: str, case: str | None = None, criterion: str = "", repetition: int = 1) -> Response:
    """Without a case, the first that nobody else has open."""
    stored, claims = visit.site.open(run_id), visit.site.claims
    require_finished(stored)
    run, queue = visit.site.summary(stored), awaiting(stored)
    with visit.site.labelling:
        place = (
            claims.choose(run.id, visit.name, queue) if case is None else _place(stored, case, criterion, repetition)
        )
        if place:
            claims.hold(run.id, visit.name, place)
    at = queue.index(place) if place and place in queue else -1
    own = (pair for pair in stored.scores.labels.items() if pair[1].by == visit.name)
    last = max(own, key=lambda pair: pair[1].at, default=None)
    return visit.draw(
        "review.html",
        run=run,
        item=next(items(stored, [place])) if place else None,
        label=_label_of(stored, place) if place else None,
        left=len(queue),
        coming=(queue[max(0, at) :] + queue[: max(0, at)])[:LISTED_NEXT],
        following=claims.choose(run.id, visit.name, [one for one in queue if one != place], max(0, at)),
        last=last
        and (Place(stored.scores.case_ids[last[0][0]], last[0][1] + 1, stored.scores.criteria[last[0][2]]), last[1]),
        others=claims.of_others(run.id, visit.name),
        link=lambda one: _address(run.id, one),
    )


@router.post("/runs/{run_id}/review", response_model=None)
def answer(visit: Visit, run_id: str, answer: Answer, afterwards: BackgroundTasks) -> Response | dict[str, Any]:
    site, by, score = visit.site, visit.signature, read_score(answer.label)
    with site.labelling:
        stored = site.open(run_id)
        run, place = stored.run, _place(stored, answer.case, answer.criterion, answer.repetition)
        if (theirs := _label_of(stored, place)) and theirs.id != answer.seen:
            return visit.draw("labelled.html", 409, label=theirs)
        if answer.as_reference:
            if score != 1:
                raise UserError("only a Good answer can become the reference.")
            item = next(items(stored, [place]))
            with acting_for(by):
                build_with(site.config(run.config_file), lambda session: make_reference(session, item))
        before = awaiting(stored)
        give(site.store, stored, [Verdict(place, score, answer.note)], by)
        queue = awaiting(stored)
        following = site.claims.choose(run.id, by, queue, before.index(place) if place in before else 0)
        if following := place if score is None else following:
            site.claims.hold(run.id, by, following)
        if not queue:
            settle(site.store, stored)
            afterwards.add_task(flow_runs.renew_artifacts, site.store)
    return {"go": _address(run.id, following)}


def _place(stored: StoredRun, case: str, criterion: str, repetition: int) -> Place:
    return places_of(stored, case, criterion or None, repetition)[0]


def _label_of(stored: StoredRun, place: Place) -> Label | None:
    scores = stored.scores
    return scores.labels.get((scores.rows[place.case_id], place.repetition - 1, scores.criteria.index(place.criterion)))


def _address(run_id: str, place: Place | None) -> str:
    named = {"case": place.case_id, "criterion": place.criterion, "repetition": place.repetition} if place else {}
    return url(f"/runs/{run_id}/review", **named)
