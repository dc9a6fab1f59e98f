"""From the source files to a version: ingest, map, generate and validate."""

from prefect.logging import get_run_logger

from benchwright.building.stage import StepStage
from benchwright.flows.approval import approver
from benchwright.flows.artifacts import Artifacts
from benchwright.flows.batches import in_batches
from benchwright.report import building
from benchwright.session import Session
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
    tried = [stage.report for stage in session.build.walked if isinstance(stage, StepStage) and stage.is_sample]
    session.outcome.build = session.build.report.model_copy(update={"steps": tried})
    session.outcome.warnings += session.build.warnings


async def _stages(session: Session, artifacts: Artifacts, sampled: str | None) -> None:
    artifacts.stage_done("ingest", f"Read {count(await ingest(), 'row')}.")
    artifacts.stage_done("map", f"Mapped {count(len(await map_keys()), 'key')}.")
    build = session.begin_build(sampled)
    for stage in build.stages():
        session.stage = stage
        if not isinstance(stage, StepStage):
            await check_expectations()
        elif stage.to_make and not session.setting.gateway.stopped:
            if stage.is_sample:
                await _try(stage, session, artifacts, shown=stage.step.name == sampled)
            elif not stage.needs_approval or await _approved(stage, session, artifacts):
                async with session.turn_to_generate(stage.step):
                    await _make(stage, session, artifacts)
            elif session.outcome.draft:
                build.report.awaits_approval = stage.step.name


async def _approved(stage: StepStage, session: Session, artifacts: Artifacts) -> bool:
    """Leaves the outcome without a draft if the sample gave nothing to judge."""
    await _try(trial := stage.trial(), session, artifacts, shown=True)
    await artifacts.sent()
    if session.setting.gateway.stopped or not any(trial.work.cases().values()):
        stage.report.failed, stage.report.rejected = trial.report.failed, trial.report.rejected
        session.outcome.draft = None
    if not session.outcome.draft or not (user := await approver(stage.step.name, session.outcome.draft, session)):
        return False
    session.builder.approve(stage.step.name, user)
    return True


async def _try(stage: StepStage, session: Session, artifacts: Artifacts, *, shown: bool) -> None:
    await _make(stage, session, artifacts)
    draft = stage.keep_sample(shown=shown)
    if shown:
        session.outcome.draft = draft
        artifacts.sample_of(stage.step.name, draft)


async def _make(stage: StepStage, session: Session, artifacts: Artifacts) -> None:
    session.stage = stage
    stage.begin()
    get_run_logger().info(notice := building.before_calls(stage.label, stage.report))
    session.onlooker.say(notice)
    session.onlooker.follow(stage)
    async with artifacts.progress(stage.label, [stage]):
        while stage.next_wave():
            await in_batches(stage.batches(), TOOLS[stage.step.kind], stage.step.name)
            session.journal.commit()
