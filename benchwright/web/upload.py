"""Taking in a file of cases: the upload, the mapping step, and the append."""

import re
import secrets
import shutil
import time
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response

from benchwright.authoring.uploads import Mapping, append, inspect, sheets_of
from benchwright.errors import UserError
from benchwright.tables import limits
from benchwright.tables.formats import kind_of
from benchwright.text import nfc
from benchwright.web.drawing import url
from benchwright.web.visit import Visit

router = APIRouter()

KEPT_SECONDS = 86_400
"""Of a file that was uploaded and never appended."""


@router.post("/benchmark/upload")
async def receive(visit: Visit, config: str, name: str) -> dict[str, Any]:
    """The request's body is the file."""
    plain = Path(re.sub(r"[\x00-\x1f]", "_", re.split(r"[/\\]", nfc(name))[-1]).lstrip(".~"))
    kind_of(plain)
    uploads = visit.site.workspace.folder("uploads")
    for old in uploads.iterdir():
        if old.stat().st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    (folder := uploads / secrets.token_hex(8)).mkdir()
    try:
        with (folder / f"{plain.stem[:60]}{plain.suffix}").open("wb") as file:
            async for chunk in visit.request.stream():
                file.write(chunk)
                limits.check_size(f"{plain} is over", file.tell(), limits.FILE_BYTES)
    except BaseException:
        shutil.rmtree(folder)
        raise
    return {"go": url("/benchmark/upload", config=config, file=folder.name)}


@router.get("/benchmark/upload")
def mapping_step(visit: Visit, config: str, file: str = "", sheet: str = "", header_row: str = "") -> Response:
    standing = visit.site.standing(config)
    path = inspection = fault = None
    try:
        if file:
            path = _uploaded(visit, file)
            row = max(1, int(header_row)) if header_row.isdecimal() else None
            inspection = inspect(standing, path, sheet or None, row)
    except UserError as error:
        fault = visit.site.explain(error)
    return visit.draw(
        "upload.html",
        400 if fault else 200,
        config=config,
        standing=standing,
        file=file,
        path=path,
        sheets=sheets_of(path) if path else [],
        sheet=inspection.proposal.sheet if inspection else sheet,
        header_row=header_row,
        inspection=inspection,
        fault=fault,
    )


@router.post("/benchmark/append")
def append_rows(visit: Visit, config: str, file: str, mapping: Mapping) -> dict[str, Any]:
    before, path = visit.site.standing(config), _uploaded(visit, file)
    place = append(visit.site.config(config), before, path, mapping)
    shutil.rmtree(path.parent)
    return {
        "go": url("/benchmark", config=config),
        "said": f"The rows of {place.name} are appended. Commit {visit.site.relative(place)} and {config}.",
    }


def _uploaded(visit: Visit, token: str) -> Path:
    if re.fullmatch("[0-9a-f]{16}", token):
        for file in visit.site.workspace.folder("uploads").glob(f"{token}/*"):
            return file
    raise UserError("that upload is no longer kept, or its rows were appended already.")
