"""From the source files to a version: ingest, map, generate and validate."""

from prefect.logging import get_run_logger

from benchwright.building.stage import StepStage
from benchwright.flows.approval import approver
from benchwright.flows.artifacts import Artifacts
from benchwright.flows.batches import in_batches
from benchwright.report import building
from benchwright.session import Session
from benchwright.store.builds import Draft
from benchwright.tasks.generate import TOOLS
from benchwright.tasks.ingest import ingest
from benchwright.tasks.map import map_keys
from benchwright.tasks.validate import check_expectations, keep_version
from benchwright.text import count


async def build(session: Session, artifacts: Artifacts) -> None:
    await _stages(session, artifacts, None)
    await keep_version()
    assert session.build is not None
    artifacts.built(session.build)


async def sample(session: Session, artifacts: Artifacts, step: str) -> None:
    await _stages(session, artifacts, step)
    assert session.build is not None
    session.outcome.build = session.build.report
    session.outcome.build.steps = session.build.report.steps[-1:]


async def _stages(session: Session, artifacts: Artifacts, sampled: str | None) -> None:
    artifacts.stage_done("ingest", f"Read {count(await ingest(), 'row')}.")
    artifacts.stage_done("map", f"Mapped {count(len(await map_keys()), 'key')}.")
    build = session.begin_build(sampled)
    for stage in build.stages():
        session.stage = stage
        if not isinstance(stage, StepStage):
            await check_expectations()
        elif stage.to_make and not session.setting.gateway.stopped:
            if not stage.needs_approval or await _approved(stage, session, artifacts):
                await _make(stage, session, artifacts)
            elif not session.setting.gateway.stopped:
                build.report.awaits_approval = stage.step.name


async def _approved(stage: StepStage, session: Session, artifacts: Artifacts) -> bool:
    draft = await _make(stage.trial(), session, artifacts)
    assert draft is not None
    await artifacts.sent()
    if session.setting.gateway.stopped or not (user := await approver(stage.step.name, draft, session)):
        return False
    session.builder.approve(stage.step.name, user)
    return True


async def _make(stage: StepStage, session: Session, artifacts: Artifacts) -> Draft | None:
    session.stage = stage
    stage.begin()
    get_run_logger().info(notice := building.before_calls(stage.label, stage.report))
    session.onlooker.say(notice)
    session.onlooker.follow(stage)
    async with artifacts.progress(stage.label, [stage]):
        while stage.next_wave():
            await in_batches(stage.batches(), TOOLS[stage.step.kind], stage.step.name)
    session.journal.commit()
    stage.bench.lock.save()
    if not stage.is_sample:
        return None
    draft = session.outcome.draft = stage.keep_sample()
    artifacts.sample_of(stage.step.name, draft)
    return draft
