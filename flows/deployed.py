"""The flows that deployments run. Their parameters come from outside, and they run in the project's folder."""

import asyncio
import os
from contextlib import nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

from prefect import flow
from prefect.client.orchestration import get_client
from prefect.client.schemas.objects import State
from prefect.exceptions import Abort
from prefect.logging import get_run_logger
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled, Completed, Failed
from pydantic import Field, PositiveInt

from benchwright.building.request import BuildRequest
from benchwright.config.finding import config_inside, is_inside
from benchwright.errors import UserError
from benchwright.evaluation.request import RunRequest
from benchwright.flows import pipeline
from benchwright.flows.cancelling import CANCELLED, cancellable
from benchwright.flows.pulling import clones
from benchwright.provenance import acting_for
from benchwright.pushes.affected import affected_configs
from benchwright.pushes.checkout import in_checkout
from benchwright.pushes.git import COMMIT
from benchwright.workspace import mark_as_root

Commit = Annotated[str, Field(pattern=COMMIT)]


def _run_name() -> str:
    given = flow_run.parameters
    doing = f"sample-{given['sample_only']}" if given.get("sample_only") else "build" * bool(given.get("build_only"))
    about = deployment.name or Path(given["config"]).stem
    return _name(about, doing, (given.get("commit") or "")[:7], _asker(given.get("asked_by")))


def _name(*parts: str) -> str:
    return "-".join(" ".join([*parts, f"{datetime.now():%Y-%m-%d %H:%M:%S}"]).split())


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
    commit: Commit | None = None,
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
        commit: Evaluate this commit, by its full id, in a clean checkout and frozen.
    """
    with acting_for(_asker(asked_by)):
        try:
            await _check_place()
            if (sample_only or build_only) and (
                target or limit or baseline or (sample_only and (build_only or commit))
            ):
                raise UserError("sample_only and build_only each go alone, with no target, limit or baseline.")
            async with in_checkout(commit) if commit else nullcontext():
                path, frozen = config_inside(Path.cwd(), config), frozen or bool(commit)
                if baseline and not is_inside(Path.cwd(), baseline):
                    raise UserError(f'baseline: "{baseline}" is outside the project.')
                if sample_only:
                    return await pipeline.sample.fn(path, sample_only)
                if build_only:
                    return await pipeline.build.fn(path, BuildRequest(frozen=frozen))
                request = RunRequest(limit=limit, baseline=baseline or None, resume=resume, frozen=frozen)
                request.targets = [target] if target else []
                return await pipeline.pipeline.fn(path, request)
        except UserError as error:
            return _refused(error)


def _push_name() -> str:
    given = flow_run.parameters
    return _name("push", given.get("branch") or "", given["commit"][:7], _asker(given.get("asked_by")))


@flow(name="push", flow_run_name=_push_name, persist_result=False)
async def push(
    commit: Commit, before: Commit | None = None, branch: str | None = None, asked_by: str | None = None
) -> State[Any]:
    """Runs the configs that a push affects, in a clean checkout and frozen.

    Args:
        commit: The commit that was pushed, by its full id.
        before: The branch's commit before the push. Without it, every config may count as affected.
        branch: The branch's name.
        asked_by: Who pushed. It is kept with the runs.
    """
    ended: dict[Path, State[Any]] = {}
    with acting_for(_asker(asked_by)):
        try:
            await _check_place()
            async with cancellable(), in_checkout(commit) as checkout:
                changed = await asyncio.to_thread(checkout.changes, before, branch)
                for config in await asyncio.to_thread(affected_configs, Path(), changed):
                    path = config.relative_to(Path.cwd())
                    named = pipeline.pipeline.with_options(flow_run_name=partial(_name, path.stem, commit[:7]))
                    try:
                        ended[path] = await named(path, RunRequest(frozen=True), return_state=True)
                    except Abort:
                        ended[path] = Cancelled(message=CANCELLED)
        except UserError as error:
            return _refused(error)
    if not ended:
        return Completed(name="Skipped", message="The push affects no config.")
    message = "\n".join(f"{path}: {state.message}" for path, state in ended.items())
    return Completed(message=message) if all(one.is_completed() for one in ended.values()) else Failed(message=message)


async def _check_place() -> None:
    """A worker's clone is deleted after the run, and a workspace inside it would go with it."""
    async with get_client() as client:
        if not deployment.id or not clones(await client.read_deployment(UUID(deployment.id))):
            return
    mark_as_root(Path.cwd())
    if not any(map(os.environ.get, ("BENCHWRIGHT_STORE", "BENCHWRIGHT_WORKSPACE"))):
        raise UserError("this worker would lose the results. Give it BENCHWRIGHT_STORE and BENCHWRIGHT_FILES.")


def _refused(error: UserError) -> State[Any]:
    get_run_logger().error("%s", error)
    return Failed(message=str(error))
