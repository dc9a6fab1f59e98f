"""What `check` says that a run would need."""

from collections.abc import Iterable, Iterator

from benchwright.analysis.pairing import PAIRWISE
from benchwright.evaluation.estimate import Estimate, Planned, estimate, planned_for_runs
from benchwright.evaluation.plan import Job
from benchwright.evaluation.rehearsal import case_of, examples_of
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
    judge = session.config.compare and session.config.compare.pairwise
    duels = [Job(job.run, None, criteria={PAIRWISE: judge}) for job in jobs if judge and job.baseline]
    jobs = jobs + [job for job in baselines if isinstance(job, Job)] + duels
    examples = [
        Planned("examples", name, call, 1)
        for name, rubric, _, example in examples_of(session.criteria)
        for call in rubric.plan(case_of(rubric, example))
    ]
    if session.store.exists:
        session.use_cache()
    planned: list[Iterable[Planned]] = [
        examples,
        _planned_for_steps(session),
        planned_for_runs(jobs, session.criteria, survey.benchmark),
    ]
    return estimate((call for calls in planned for call in calls), len(survey.benchmark), session.setting)


def _planned_for_steps(session: Session) -> Iterator[Planned]:
    for stage in session.builder.foreseen():
        if not (step := stage.step).model:
            continue
        model, sampled = session.setting.model(step.model), sum(ask.times for ask in stage.work.planned())
        stage.adopt_sample()
        for ask in stage.work.planned():
            key = model.cache_key(ask.messages, ask.shape, stage.work.round)
            cached = int(bool(ask.times and model.cache and model.cache.recall(key)))
            call = PlannedCall(step.model, prompt_tokens(ask.messages))
            sampled -= ask.times
            yield Planned("benchmark", step.name, call, ask.times - cached, cached)
        yield Planned("benchmark", step.name, PlannedCall(), 0, max(0, sampled))
