"""The AI tools: choosing one, its form, its drafts, and starting it."""

from typing import Any, Literal
from uuid import UUID

from fastapi import APIRouter, Response
from pydantic import BaseModel

from benchwright.authoring import steps
from benchwright.errors import UserError
from benchwright.text import digest
from benchwright.tools.prompts import load_template, shipped
from benchwright.tools.validator import SCALES
from benchwright.web import flow_runs
from benchwright.web.drawing import url
from benchwright.web.step_form import form_for, new_form
from benchwright.web.visit import Visit

router = APIRouter()

EARLIER_DRAFTS = 2
"""How many stand beside the current one."""


class StepChange(BaseModel):
    action: Literal["sample", "build", "restore", "remove"]
    tool: str
    options: dict[str, Any]
    seen: str | None = None
    """A hash of the step as the form was given it. None for a new one."""
    draft: int = 0


@router.get("/tools")
def gallery(visit: Visit, config: str) -> Response:
    standing = visit.site.standing(config)
    templates = {name: load_template(name, standing.loaded.path.parent) for name in shipped()}
    return visit.draw("tools.html", config=config, standing=standing, tools=steps.tools(), templates=templates)


@router.get("/tools/new")
def new_step(visit: Visit, config: str, tool: str, template: str = "") -> Response:
    if template and template not in shipped():
        raise UserError(f'no template is named "{template}".')
    standing = visit.site.standing(config)
    form = new_form(standing, tool, template)
    return visit.draw("step.html", config=config, standing=standing, form=form, seen=None, scales=SCALES)


@router.get("/tools/step")
def step_page(visit: Visit, config: str, name: str, flow: str = "", beside: int = 0) -> Response:
    standing = visit.site.standing(config)
    step, options = standing.loaded.config.step(name)[1], steps.written(visit.site.config(config), name)
    drafts = visit.site.store.builds.drafts(standing.loaded.config.name, name)
    current = next((draft for draft in drafts if draft.fingerprint == standing.fingerprints[name]), None)
    earlier = [draft for draft in drafts if draft is not current and draft.sample is not None]
    earlier = [draft for draft in earlier if draft.number == beside] or earlier[-EARLIER_DRAFTS:]
    return visit.draw(
        "step.html",
        config=config,
        standing=standing,
        form=form_for(standing, step.kind, options),
        seen=digest(options),
        scales=SCALES,
        report=next(report for report in standing.report.steps if report.step == name),
        drafts=drafts,
        current=current,
        shown=earlier + ([current] if current and current.sample is not None else []),
        flow=flow,
    )


@router.post("/tools/step")
def change_step(visit: Visit, config: str, change: StepChange) -> dict[str, Any]:
    path, name, user = visit.site.config(config), str(change.options.get("name")), visit.signature
    if change.action == "remove":
        steps.remove_step(path, name, change.seen or "")
        return {"go": url("/tools", config=config), "said": f"The step {name} is removed from {config}."}
    if change.action == "restore":
        steps.restore_draft(path, name, change.draft, change.seen or "")
        return {
            "go": url("/tools/step", config=config, name=name),
            "said": f"Draft {change.draft} is back in {config}.",
        }
    if change.action == "build":
        steps.approve_step(path, name, change.seen or "", user)
    else:
        steps.put_step(path, change.tool, change.options, change.seen)
    try:
        flow = flow_runs.start(visit.site.workspace, config, name if change.action == "sample" else None, user)
    except UserError as error:
        return {"go": url("/tools/step", config=config, name=name), "said": f"Written, and not started: {error}"}
    return {"go": url("/tools/step", config=config, name=name, flow=flow)}


@router.get("/tools/progress")
def progress(visit: Visit, flow: UUID) -> Response:
    return visit.draw("progress.html", progress=flow_runs.progress(flow))
