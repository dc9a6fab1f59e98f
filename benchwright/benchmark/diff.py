"""What changed between two versions of a benchmark."""

from typing import Any

from pydantic import BaseModel

from benchwright.benchmark.case import CASE_ID, Role
from benchwright.benchmark.origin import CellOrigin
from benchwright.benchmark.values import differ
from benchwright.benchmark.version import Benchmark


class ChangedCell(BaseModel):
    case_id: str
    key: str
    before: Any
    after: Any
    origin: CellOrigin | None
    """Of the new value."""


class Diff(BaseModel):
    old: str
    new: str
    added: list[dict[str, Any]]
    removed: list[dict[str, Any]]
    changed: list[ChangedCell]
    keys: dict[str, tuple[Role | None, Role | None]]
    """The old and new role of each key that came, went or changed its role."""
    regrouped: int
    reordered: bool


def diff(old: Benchmark, new: Benchmark) -> Diff:
    before, after = ({case_id: at for at, case_id in enumerate(side.ids)} for side in (old, new))
    shared = [(before[case_id], at) for case_id, at in after.items() if case_id in before]
    old_keys, new_keys = old.keys, new.keys
    cells = []
    for key in new_keys | old_keys:
        was, now = (side.values(key) if key in side.keys else [None] * len(side) for side in (old, new))
        cells += [(at, key, was[old_at], now[at]) for old_at, at in shared if differ(was[old_at], now[at])]
    cells.sort(key=lambda cell: cell[0])
    origins, old_groups, new_groups = new.origins(), old.groups, new.groups

    def only(side: Benchmark, other: dict[str, int]) -> list[dict[str, Any]]:
        names = [CASE_ID, *side.keys]
        return [dict(zip(names, row, strict=True)) for row in side.rows() if row[0] not in other]

    return Diff(
        old=old.version,
        new=new.version,
        added=only(new, before),
        removed=only(old, after),
        changed=[
            ChangedCell(
                case_id=new.ids[at],
                key=key,
                before=was,
                after=now,
                origin=origins(at, key) if key in new_keys else None,
            )
            for at, key, was, now in cells
        ],
        keys={
            key: roles for key in new_keys | old_keys if len(set(roles := (old_keys.get(key), new_keys.get(key)))) > 1
        },
        regrouped=sum(old_groups[old_at] != new_groups[at] for old_at, at in shared),
        reordered=shared != sorted(shared),
    )
