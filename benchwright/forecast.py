"""What `check` says that a run would need."""

from collections.abc import Iterator

from benchwright.building.stage import StepStage
from benchwright.evaluation.estimate import Estimate, Planned, estimate, planned_for_runs
from benchwright.evaluation.plan import Job
from benchwright.evaluation.rescoring import like_for_like
from benchwright.models.chat import prompt_tokens
from benchwright.session import Session
from benchwright.setting import PlannedCall
from benchwright.store.stored_run import StoredRun


def forecast(session: Session) -> Estimate:
    """Where cases are still to be made, the runs are counted on the survey's stand-ins for them."""
    survey, jobs = session.builder.survey, session.jobs
    if session.planner and not survey.report.complete:
        jobs = session.planner.fresh_jobs(survey.benchmark)
    baselines = [
        like_for_like(job.baseline, job.run, session.store) for job in jobs if isinstance(job.baseline, StoredRun)
    ]
    jobs = jobs + [job for job in baselines if isinstance(job, Job)]
    if session.store.exists:
        session.use_cache()
    planned = [_planned_for_steps(session), planned_for_runs(jobs, session.criteria, survey.benchmark)]
    return estimate((call for calls in planned for call in calls), len(survey.benchmark), session.setting)


def _planned_for_steps(session: Session) -> Iterator[Planned]:
    for stage in session.builder.survey.walked:
        if isinstance(stage, StepStage) and stage.step.model and stage.report.missing:
            model = session.setting.model(stage.step.model)
            for ask in stage.work.planned():
                key = model.cache_key(ask.messages, ask.shape, stage.work.round)
                cached = int(bool(ask.times and model.cache and model.cache.recall(key)))
                call = PlannedCall(stage.step.model, prompt_tokens(ask.messages))
                yield Planned("benchmark", stage.step.name, call, ask.times - cached, cached)
