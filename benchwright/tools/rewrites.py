"""Other versions of each case: paraphrases by a model, and typos without one."""

import secrets
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from benchwright.batching import Job
from benchwright.errors import CaseFailed, Problem, UserError
from benchwright.models.structured import with_note
from benchwright.tools.augmenter import Augmenter
from benchwright.tools.base import Bench
from benchwright.tools.lock import Entry
from benchwright.tools.rows import RowWork, Slot, rows_shape
from benchwright.tools.similarity import plain
from benchwright.tools.typos import with_typos
from benchwright.tools.work import Ask, is_blank

TRIES = 3
"""How often one case is asked about, while the model repeats itself or gives too few."""


class _PerCase(RowWork):
    def originals(self) -> Iterator[tuple[str, dict[str, Any]]]:
        if not len(self.table) and not self.bench.awaits_rows:
            raise UserError(
                Problem("the benchmark is empty here, so there is no case to make versions of.", ("per_case",))
            )
        for position, case_id in enumerate(self.table.ids):
            material = {key: self.table.columns[key][position] for key in self.step.columns}
            if any(map(is_blank, material.values())):
                self.report.unusable += 1
            elif self.bench.limit is None or len(self.slots) < self.bench.limit:
                yield case_id, material

    def ids_for(self, origin: str) -> list[str]:
        return [f"{origin}-{self.step.name}-{number + 1}" for number in range(self.step.per_case or 0)]

    def sample(self) -> list[dict[str, Any]]:
        return super().sample()[: self.bench.limit]


class Rewrites(_PerCase):
    def __init__(self, step: Augmenter, bench: Bench) -> None:
        super().__init__(step, bench)
        self.require([], step.columns)
        cases = [
            (material, [self.add_slot(case_id, self.stamp(material), origin) for case_id in self.ids_for(origin)])
            for origin, material in self.originals()
        ]
        self._waiting = [(material, slots) for material, slots in cases if not all(slot.done for slot in slots)]

    @cached_property
    def _taken(self) -> set[str]:
        """A paraphrase is near its origin by nature, so only the same words count as a repeat."""
        made = [self.text_of(slot.entry.values) for slot in self.slots if slot.entry and slot.done]
        return set(map(plain, self.table_texts() + made))

    def next_jobs(self) -> list[Job]:
        waiting, self._waiting = self._waiting, []
        return [partial(self._make, *case) for case in waiting]

    def planned(self) -> Iterator[Ask]:
        return (self._question(material, slots, []) for material, slots in self._waiting)

    def _question(self, material: dict[str, Any], slots: list[Slot], refused: list[dict[str, Any]]) -> Ask:
        written = [slot.entry.values for slot in slots if slot.entry and slot.done] + refused
        number, columns = sum(not slot.done for slot in slots), self.step.columns
        shown = material | {"already_written": written or None}
        return Ask(
            self.messages(shown, "rewrites", number=number, columns=", ".join(columns)),
            rows_shape(tuple(columns), number),
        )

    async def _make(self, material: dict[str, Any], slots: list[Slot]) -> None:
        refused: list[dict[str, Any]] = []
        try:
            for attempt in range(TRIES):
                question = self._question(material, slots, refused)
                if attempt:
                    # Never the same words twice, or the cache would give a later build the same failure.
                    question.messages = with_note(question.messages, f"Try again ({secrets.token_hex(2)}).")
                for row in self.read_rows(await self.ask(question.messages, question.shape)):
                    if (text := plain(self.text_of(row))) in self._taken:
                        self.rejected["duplicates"] += 1
                        refused.append(row)
                    elif slot := next((slot for slot in slots if not slot.done), None):
                        self._taken.add(text)
                        self.fill(slot, row)
                if all(slot.done for slot in slots):
                    return
            raise CaseFailed(f"The model gave too few distinct versions in {TRIES} tries.")
        except CaseFailed as error:
            self.fail(slots[0].origin or "", error)


class Typos(_PerCase):
    """They come out the same on every machine, so they need no place in the lock file."""

    def __init__(self, step: Augmenter, bench: Bench) -> None:
        super().__init__(step, bench)
        if step.model or step.instruction:
            raise UserError(Problem("asks no model, so it takes neither a model nor an instruction.", ("template",)))
        for origin, material in self.originals():
            seed, ids = f"{step.name} {origin}", self.ids_for(origin)
            versions = {
                key: with_typos(text, seed, len(ids)) for key, text in material.items() if isinstance(text, str)
            }
            versions = {key: texts for key, texts in versions.items() if texts}
            self.report.unusable += not versions
            for case_id, *texts in zip(ids if versions else [], *versions.values(), strict=False):
                slot = self.add_slot(case_id, "", origin)
                slot.entry, slot.done = (
                    Entry(step=step.name, kind="row", values=dict(zip(versions, texts, strict=True))),
                    True,
                )
        self.report.missing = 0

    def next_jobs(self) -> list[Job]:
        return []

    def planned(self) -> Iterator[Ask]:
        return iter(())
