from benchwright.errors import Stopped
from benchwright.evaluation.rehearsal import missed_examples
from benchwright.session import current_session
from benchwright.tasks.tool import tool


@tool("evaluate", at_once=64, run_name="evaluate {target}, cases {first} to {last}")
async def evaluate_batch(run_id: str, target: str, first: int, last: int) -> None:
    """Asks the target about a batch of cases, counted from 1, and scores its outputs."""
    await current_session().runners[run_id].run_batch(range(first - 1, last))


@tool("summarise", at_once=1, run_name="summarise {target}")
async def summarise(run_id: str, target: str) -> str:
    """Sums the run up and writes its file. Returns its status."""
    return current_session().runners[run_id].finish().status


@tool("examples", at_once=1)
async def judge_examples() -> None:
    """Has each rubric's examples judged."""
    session = current_session()
    session.use_cache()
    try:
        session.outcome.missed_examples = await missed_examples(session.criteria, session.setting)
    except Stopped as stopped:
        session.outcome.unfinished = str(stopped)
