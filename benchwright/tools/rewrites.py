"""Other versions of each case: paraphrases by a model, and typos without one."""

import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from benchwright.batching import Job
from benchwright.benchmark.table import LeftOut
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
            if any(is_blank(value) and key not in self.held(case_id) for key, value in material.items()):
                self.report.unusable += 1
            elif self.has_room(self.ids_for(case_id), len(self.slots)):
                yield case_id, material

    def ids_for(self, origin: str) -> list[str]:
        return [f"{origin}-{self.step.name}-{number + 1}" for number in range(self.step.per_case or 0)]

    def sample(self) -> list[dict[str, Any]]:
        return super().sample()[: self.bench.limit]

    def waits(self, origin: str) -> bool:
        return not self.held(origin).keys().isdisjoint(self.step.columns)

    def made_from(self, cases: Collection[str]) -> set[str]:
        return {slot.origin for slot in self.slots if slot.origin and slot.case_id in cases}

    def apply(self, *, pretend: bool) -> None:
        """A version goes with its origin. One that a person has edited or deleted is listed, so that it is not gone."""
        super().apply(pretend=pretend)
        self.table.left_out += [
            LeftOut(case_id=case_id, why=f"it is a version of {origin.case_id}.", values=origin.values)
            for origin in self.table.left_out
            for case_id in self.ids_for(origin.case_id)
            if case_id in self.worked_on and case_id not in self.table.positions
        ]


class Rewrites(_PerCase):
    def __init__(self, step: Augmenter, bench: Bench) -> None:
        super().__init__(step, bench)
        self.require([], step.columns)
        cases = [
            (material, [self.add_slot(case_id, self.stamp(material), origin) for case_id in self.ids_for(origin)])
            for origin, material in self.originals()
        ]
        self._open = [(material, slots) for material, slots in cases if not all(slot.done for slot in slots)]
        self._ready = [(material, slots) for material, slots in self._open if not self.waits(slots[0].origin or "")]

    @property
    def can_start(self) -> bool:
        return bool(self._ready)

    def adopt(self, sampled: Mapping[str, Entry]) -> None:
        for slot in (slot for _, slots in self._ready for slot in slots if not slot.done):
            if (entry := sampled.get(slot.case_id)) and self.is_current(entry, slot.stamp):
                self._offer(entry.values, [slot])

    @cached_property
    def _taken(self) -> set[str]:
        """A paraphrase is near its origin by nature, so only the same words count as a repeat."""
        made = [self.text_of(slot.entry.values) for slot in self.slots if slot.entry and slot.done]
        return set(map(plain, self.table_texts() + made))

    def next_jobs(self) -> list[Job]:
        ready, self._ready = self._ready, []
        return [partial(self._make, material, slots) for material, slots in ready if not all(s.done for s in slots)]

    def planned(self) -> Iterator[Ask]:
        for material, slots in self._open:
            with suppress(CaseFailed):  # A case that cannot fill the prompt costs nothing.
                if not all(slot.done for slot in slots):
                    yield self._question(material, slots, [])

    def _offer(self, row: dict[str, Any], slots: list[Slot]) -> bool:
        """Whether the row is new. If so it takes the first open slot."""
        if (text := plain(self.text_of(row))) in self._taken:
            self.reject("duplicates")
            return False
        if slot := next((slot for slot in slots if not slot.done), None):
            self._taken.add(text)
            self.fill(slot, row)
        return True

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
                rows = self.read_rows(await self.ask(question.messages, question.shape))
                refused += [row for row in rows if not self._offer(row, slots)]
                if all(slot.done for slot in slots):
                    return
            raise CaseFailed(f"The model gave too few distinct versions in {TRIES} tries.")
        except CaseFailed as error:
            self.fail(slots[0].origin or "", error)


class Typos(_PerCase):
    """They come out the same on every machine, so the lock file keeps only those that a person has edited."""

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
                slot = self.add_slot(case_id, self.stamp(material), origin)
                values = dict(zip(versions, texts, strict=True))
                if not slot.done and case_id in bench.touched and not self.waits(origin):
                    self.fill(slot, values)
                elif not slot.done:
                    slot.entry, slot.done = Entry(step=step.name, kind="row", values=values), True
        self.report.missing = 0

    @property
    def can_start(self) -> bool:
        return False

    def adopt(self, sampled: Mapping[str, Entry]) -> None:
        pass

    def next_jobs(self) -> list[Job]:
        return []

    def planned(self) -> Iterator[Ask]:
        return iter(())
