from benchwright.building.stage import StepStage
from benchwright.session import current_session
from benchwright.tasks.tool import tool


async def _batch(step: str, first: int, last: int) -> None:
    """Makes a batch of one step's calls, counted from 1."""
    stage = current_session().stage
    assert isinstance(stage, StepStage)
    await stage.run_batch(range(first - 1, last))


TOOLS = {
    kind: tool(kind, at_once=64, run_name="{step}, calls {first} to {last}")(_batch)
    for kind in ("generator", "modifier", "augmenter", "validator")
}
