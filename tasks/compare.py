from benchwright.analysis.outcome import Outcome, weigh_stored_runs
from benchwright.session import current_session
from benchwright.store.store import Store
from benchwright.tasks.tool import tool
from benchwright.workspace import Workspace


@tool("compare", at_once=1, run_name="compare {target}")
async def compare_with_baseline(run_id: str, target: str) -> None:
    """Compares one of the session's runs with its baseline, if it has one, and checks the gates."""
    session = current_session()
    job = next(job for job in session.jobs if job.run.id == run_id)
    session.outcome.weigh(session.stored(job.baseline), session.store.open(run_id), session.store)


@tool("compare", at_once=1, run_name="compare {candidate} with {baseline}")
async def compare_stored(baseline: str, candidate: str) -> Outcome:
    """Compares two runs, each an id or a run file."""
    store = Store(Workspace.find())
    return weigh_stored_runs(store.open(baseline), store.open(candidate), store)
