from benchwright.building.checks import Checks
from benchwright.session import current_session
from benchwright.tasks.tool import tool


@tool("expectations", at_once=1)
async def check_expectations() -> bool:
    """Runs Great Expectations on the cases. Returns whether all hold."""
    stage = current_session().stage
    assert isinstance(stage, Checks)
    return all(result.holds for result in stage.run())


@tool("version", at_once=1)
async def keep_version() -> str:
    """Stores the benchmark, if it is whole and valid. Returns its version."""
    session = current_session()
    session.end_build()
    return session.outcome.benchmark.version
