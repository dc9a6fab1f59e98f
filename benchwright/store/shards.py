"""How a sharded run and its shards speak. Their results need no merging: all write to the one journal."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, Field
from sqlalchemy import delete, insert, select, update

from benchwright.config.endpoints import BudgetOptions
from benchwright.models.calls import Usage
from benchwright.store import tables
from benchwright.text import to_json

if TYPE_CHECKING:
    from benchwright.store.store import Store


class Shard(BaseModel):
    """One try at some cases of a command's runs: what was ordered, and below it what is reported back."""

    id: str
    """Claimed for as long as it is at work."""
    parent: str
    """Claimed for as long as it is wanted."""
    runs: list[str]
    first: int
    stop: int
    """Positions in the benchmark, as in a range."""
    of: int
    budget: BudgetOptions

    began: bool = False
    finished: bool = False
    done: dict[str, int] = Field(default_factory=dict)
    stopped: dict[str, str] = Field(default_factory=dict)
    """By run, why some of its cases were left undone."""
    usage: Usage = Field(default_factory=Usage)
    budgeted_usd: float = 0
    answered_as: dict[str, set[str]] = Field(default_factory=dict)
    judged_as: dict[str, set[str]] = Field(default_factory=dict)
    warnings: list[str] = Field(default_factory=list)

    @property
    def cases(self) -> str:
        return f"cases {self.first + 1} to {self.stop}"


class Shards:
    def __init__(self, store: "Store") -> None:
        self._store = store

    def add(self, shard: Shard) -> None:
        self._store.write(insert(tables.shards), [{"id": shard.id, "record": _json(shard)}])

    def find(self, shard_id: str) -> Shard | None:
        found = self._store.read(select(tables.shards.c.record).where(tables.shards.c.id == shard_id))
        return Shard.model_validate_json(found[0][0]) if found else None

    def report(self, shard: Shard) -> bool:
        """Returns whether it is still wanted."""
        with self._store.engine.begin() as connection:
            its = update(tables.shards).where(tables.shards.c.id == shard.id)
            kept = connection.execute(its.values(record=_json(shard))).rowcount
        return bool(kept) and self._store.database.is_claimed(shard.parent)

    def remove(self, shard: Shard) -> None:
        with self._store.engine.begin() as connection:
            connection.execute(delete(tables.shards).where(tables.shards.c.id == shard.id))


def _json(shard: Shard) -> str:
    return to_json(shard.model_dump(mode="json"))
