"""A benchmark while it is being built."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import BaseModel

from benchwright.benchmark.case import Role
from benchwright.benchmark.identity import groups
from benchwright.benchmark.origin import WHOLE_ROW, CellOrigin, RowOrigin
from benchwright.benchmark.version import Benchmark
from benchwright.tables.cells import fold


class LeftOut(BaseModel):
    case_id: str
    why: str
    values: dict[str, Any]


@dataclass
class CaseTable:
    keys: dict[str, Role]
    columns: dict[str, list[Any]]
    ids: list[str]
    rows_from: list[RowOrigin]
    group_by: list[str]
    constants: dict[str, Any]
    """What `map` gives every case, and so new ones too."""
    headers: dict[str, list[str]] = field(default_factory=dict)
    """The source columns of each key, and of `case_id`."""
    cells_from: dict[str, dict[str, CellOrigin]] = field(default_factory=dict)
    """By case and key, for what did not come from a source file."""
    follows: dict[str, str] = field(default_factory=dict)
    """For a case that rephrases another, that one."""
    left_out: list[LeftOut] = field(default_factory=list)
    _positions: dict[str, int] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def copy(self) -> Self:
        """Of a table that has only been mapped."""
        columns = {key: list(values) for key, values in self.columns.items()}
        fresh: dict[str, Any] = {"cells_from": {}, "follows": {}, "left_out": [], "_positions": None}
        return replace(
            self, keys=dict(self.keys), columns=columns, ids=list(self.ids), rows_from=list(self.rows_from), **fresh
        )

    @property
    def positions(self) -> dict[str, int]:
        if self._positions is None:
            self._positions = {case_id: position for position, case_id in enumerate(self.ids)}
        return self._positions

    def row(self, position: int) -> dict[str, Any]:
        return {key: values[position] for key, values in self.columns.items()}

    def is_edited(self, case_id: str, key: str) -> bool:
        return self.cells_from.get(case_id, {}).get(key, {}).get("kind") == "edit"

    def add_key(self, key: str, role: Role) -> None:
        if key not in self.keys:
            self.keys[key], self.columns[key] = role, [None] * len(self)

    def set(self, case_id: str, key: str, value: Any, origin: CellOrigin) -> None:
        self.columns[key][self.positions[case_id]] = value
        self.cells_from.setdefault(case_id, {})[key] = origin

    def append(self, case_id: str, values: Mapping[str, Any], origin: CellOrigin) -> None:
        self.positions[case_id] = len(self)
        self.ids.append(case_id)
        self.rows_from.append(RowOrigin(None, None, None))
        self.cells_from[case_id] = {WHOLE_ROW: origin}
        for key, column in self.columns.items():
            column.append(values.get(key, self.constants.get(key)))

    def leave_out(self, reasons: Mapping[str, str]) -> None:
        if not reasons:
            return
        for case_id, why in reasons.items():
            self.left_out.append(LeftOut(case_id=case_id, why=why, values=self.row(self.positions[case_id])))
        kept = [position for position, case_id in enumerate(self.ids) if case_id not in reasons]

        def rest(values: Sequence[Any]) -> list[Any]:
            return [values[position] for position in kept]

        self.columns = {key: rest(values) for key, values in self.columns.items()}
        self.ids, self.rows_from, self._positions = rest(self.ids), rest(self.rows_from), None

    def freeze(self, name: str) -> Benchmark:
        by_folded = {fold(key): values for key, values in self.columns.items()}
        roots = [self.follows.get(case_id, case_id) for case_id in self.ids]
        by = [by_folded.get(fold(key)) for key in self.group_by]
        names = groups(roots, [] if None in by else list(filter(None, by)))
        if self.follows:
            names = [names[self.positions.get(root, position)] for position, root in enumerate(roots)]
        cells_from = [self.cells_from.get(case_id) for case_id in self.ids]
        return Benchmark.of(
            name, self.keys, self.columns, ids=self.ids, groups=names, rows_from=self.rows_from, cells_from=cells_from
        )
