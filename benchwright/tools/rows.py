"""What the augmenter's kinds of work share: new rows at the end of the table."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from benchwright.errors import CaseFailed, UserError
from benchwright.text import as_text
from benchwright.tools.augmenter import MADE_BY, MADE_FROM, Augmenter
from benchwright.tools.base import Bench
from benchwright.tools.lock import Entry
from benchwright.tools.work import Text, Work


@cache
def rows_shape(columns: tuple[str, ...], number: int) -> type[BaseModel]:
    """The schema states the number of rows, but a reply with another number is still worth its rows."""
    fields: dict[str, Any] = {f"column_{at}": (Text, Field(alias=key)) for at, key in enumerate(columns)}
    row = create_model("Row", __config__=ConfigDict(json_schema_extra={"additionalProperties": False}), **fields)
    counted = Field(json_schema_extra={"minItems": number, "maxItems": number})
    return create_model("Rows", rows=(list[row], counted))


@dataclass(slots=True)
class Slot:
    """A row that the step is to give."""

    case_id: str
    stamp: str
    entry: Entry | None
    done: bool
    origin: str | None = None


class RowWork(Work):
    step: Augmenter

    def __init__(self, step: Augmenter, bench: Bench) -> None:
        super().__init__(step, bench, step.columns)
        self.slots: list[Slot] = []
        self._compared = [key for key in step.columns if bench.table.keys[key] == "input"] or step.columns

    @cached_property
    def worked_on(self) -> set[str]:
        """Holds the id of each row that a person has edited or deleted, or a version of which they have."""
        parts = [case_id.split("-") for case_id in self.bench.touched]
        return {"-".join(part[:end]) for part in parts for end in range(2, len(part) + 1)}

    def add_slot(self, case_id: str, stamp: str, origin: str | None = None) -> Slot:
        if case_id in self.table.positions:
            raise UserError(f'would make a case "{case_id}", and there is one already. Rename the step.')
        slot = Slot(case_id, stamp, *self.lookup("row", case_id, stamp, stays=case_id in self.bench.touched), origin)
        self.slots.append(slot)
        self.report.usable += 1
        self.report.missing += not slot.done
        return slot

    def cases(self) -> dict[str, bool]:
        return {slot.case_id: slot.done for slot in self.slots}

    def fill(self, slot: Slot, values: dict[str, Any]) -> None:
        slot.entry, slot.done = self.keep("row", slot.case_id, slot.stamp, values), True

    def reject(self, reason: str, rows: int = 1) -> None:
        if rows > 0:
            self.report.rejected[reason] = self.report.rejected.get(reason, 0) + rows

    def text_of(self, values: dict[str, Any]) -> str:
        """What makes two rows the same question."""
        return " ".join(as_text(values.get(key)) for key in self._compared)

    def table_texts(self) -> list[str]:
        rows = zip(*(self.table.columns[key] for key in self._compared), strict=True)
        gone = [self.text_of(case.values) for case in self.table.left_out]
        return [" ".join(map(as_text, row)) for row in rows] + gone

    def read_rows(self, reply: Any) -> list[dict[str, Any]]:
        rows = []
        for row in reply.rows:
            texts = row.model_dump(by_alias=True)
            try:
                if not all(text.strip() for text in texts.values()):
                    raise CaseFailed
                rows.append({key: self.cell(key, text) for key, text in texts.items()})
            except CaseFailed:
                self.reject("with an empty or unusable cell")
        return rows

    def sample(self) -> list[dict[str, Any]]:
        def before(slot: Slot) -> dict[str, Any]:
            row = self.table.row(self.table.positions[slot.origin]) if slot.origin else {}
            return {key: row[key] for key in self.step.columns if key in row}

        return [
            {
                "case_id": slot.case_id,
                "before": before(slot),
                "after": slot.entry.values if slot.entry and slot.done else None,
            }
            for slot in self.slots
        ]

    def apply(self, *, pretend: bool) -> None:
        table = self.table
        for slot in self.slots:
            if slot.entry and slot.done:
                values = slot.entry.values
            elif pretend:
                values = {key: self.stand_in(slot.case_id, key) for key in self.step.columns}
            else:
                continue
            kept = table.row(table.positions[slot.origin]) if slot.origin else {}
            marks = {MADE_BY: self.step.name, MADE_FROM: slot.origin}
            table.append(slot.case_id, kept | values | marks, self.origin(slot.entry) | {"from": slot.origin})
            if slot.origin:
                table.follows[slot.case_id] = table.follows.get(slot.origin, slot.origin)
                for key, step in self.held(slot.origin).items():
                    self.hold(slot.case_id, key, step)
