from benchwright.session import current_session
from benchwright.tasks.tool import tool


@tool("map", at_once=1)
async def map_keys() -> str:
    """Maps the rows to cases, and stores them as a version of the benchmark. Returns the version."""
    session = current_session()
    session.store.add_benchmark(session.benchmark)
    return session.benchmark.version
