from benchwright.session import current_session
from benchwright.tasks.tool import tool


@tool("map", at_once=1)
async def map_keys() -> list[str]:
    """Gives the rows their keys and ids. Returns the keys."""
    return list(current_session().builder.recipe.mapped.keys)
