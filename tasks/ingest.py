from benchwright.session import current_session
from benchwright.tasks.tool import tool


@tool("ingest", at_once=1)
async def ingest() -> int:
    """Reads the source files. Returns the number of rows."""
    return len(current_session().builder.recipe.mapped)
