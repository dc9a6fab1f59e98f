"""The flows that deployments run. Their parameters come from outside, and they run in the project's folder."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.client.schemas.objects import State
from prefect.logging import get_run_logger
from prefect.runtime import deployment, flow_run
from prefect.states import Failed
from pydantic import PositiveInt

from benchwright.building.request import BuildRequest
from benchwright.config.finding import config_inside, is_inside
from benchwright.errors import UserError
from benchwright.evaluation.request import RunRequest
from benchwright.flows import pipeline
from benchwright.flows.cancelling import cancel_on_sigterm
from benchwright.provenance import acting_for
from benchwright.workspace import Workspace


def _run_name() -> str:
    given = flow_run.parameters
    doing = f"sample-{given['sample_only']}" if given.get("sample_only") else "build" * bool(given.get("build_only"))
    about = [deployment.name or Path(given["config"]).stem, doing, _asker(given.get("asked_by"))]
    return "-".join(" ".join([*about, f"{datetime.now():%Y-%m-%d %H:%M:%S}"]).split())


def _asker(asked_by: str | None) -> str:
    printable = "".join(filter(str.isprintable, asked_by or "")).strip()[:64]
    return printable or ("schedule" if "auto-scheduled" in flow_run.tags else "Prefect")


@flow(name="run", flow_run_name=_run_name, persist_result=False)
async def run(
    config: str,
    asked_by: str | None = None,
    target: str | None = None,
    limit: PositiveInt | None = None,
    baseline: str | None = None,
    sample_only: str | None = None,
    build_only: bool = False,
    resume: bool = False,
    frozen: bool = False,
) -> State[Any]:
    """Runs one of the project's configs, from the source files to a verdict.

    Args:
        config: The config's path in the project.
        asked_by: Your name. It is kept with the run.
        target: Run only this target.
        limit: Evaluate only so many of the first cases.
        baseline: Compare with this instead: approved, previous, a target, a run id, or a run file in the project.
        sample_only: Only try this step on up to 15 rows, as a draft.
        build_only: Only build the benchmark.
        resume: Continue the config's last unfinished run.
        frozen: Refuse to generate what the lock file lacks.
    """
    cancel_on_sigterm()
    try:
        os.chdir(project := Workspace.find().project)
        path = config_inside(project, config)
        if baseline and not is_inside(project, baseline):
            raise UserError(f'baseline: "{baseline}" is outside the project.')
        if (sample_only or build_only) and (target or limit or baseline or (sample_only and build_only)):
            raise UserError("sample_only and build_only each go alone: they take no target, limit or baseline.")
        with acting_for(_asker(asked_by)):
            if sample_only:
                return await pipeline.sample.fn(path, sample_only)
            if build_only:
                return await pipeline.build.fn(path, BuildRequest(frozen=frozen))
            targets = [target] if target else []
            request = RunRequest(targets=targets, limit=limit, baseline=baseline or None, resume=resume, frozen=frozen)
            return await pipeline.pipeline.fn(path, request)
    except UserError as error:
        get_run_logger().error("%s", error)
        return Failed(message=str(error))
