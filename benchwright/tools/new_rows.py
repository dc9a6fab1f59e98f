"""Exactly so many distinct new rows, from a model that may miscount and repeat itself."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from pydantic import BaseModel, Field

from benchwright.batching import Job
from benchwright.errors import CaseFailed, Problem, nearest
from benchwright.text import clip, count, digest, nfc
from benchwright.tools.augmenter import Augmenter
from benchwright.tools.base import Bench
from benchwright.tools.lock import Entry
from benchwright.tools.rows import RowWork, rows_shape
from benchwright.tools.similarity import Seen
from benchwright.tools.work import Ask, Text, is_blank

ROWS_PER_CALL = 5
EXAMPLES_PER_CALL = 5
TOPICS_PER_PAGE, MAX_PAGES = 12, 10
MAX_WAVE = 500
BARREN_CALLS = 10
"""After so many calls in a row with nothing new, the model has no more to give."""


class Topics(BaseModel):
    topics: list[Text] = Field(json_schema_extra={"maxItems": TOPICS_PER_PAGE})


class Plan(BaseModel):
    """What the lock file keeps besides the rows, so that a later build goes on where this one stopped."""

    examples: list[dict[str, Any]]
    topics: list[list[str]] = []
    calls: int = 0
    spare: list[dict[str, Any]] = []
    """Good rows beyond those that were asked for."""


class NewRows(RowWork):
    def __init__(self, step: Augmenter, bench: Bench) -> None:
        super().__init__(step, bench)
        self._shape = rows_shape(tuple(step.columns), ROWS_PER_CALL)
        self._replies: dict[int, list[dict[str, Any]]] = {}
        self._calls = self._taken = self._barren = 0
        self._last_failure: CaseFailed | None = None
        self._load()
        self._most_calls = 2 * self.report.missing + BARREN_CALLS

    def _load(self) -> None:
        step, bench = self.step, self.bench
        entry, current = self.lookup("plan", "", self.stamp(), stays=False)
        problems: list[Problem] = []
        self._plan = Plan(**entry.values) if entry and current else Plan(examples=self._choose_examples(problems))
        self.require(problems, [])
        self.slots, self.report.usable, self.report.missing, self.report.stale = [], 0, 0, []
        wanted = max(0, step.total - len(self.table)) + bench.more if step.total is not None else step.rows or 0
        for number in range(min(wanted, bench.limit or wanted)):
            self.add_slot(f"{step.name}-{number + 1}", self.stamp())

    def _choose_examples(self, problems: list[Problem]) -> list[dict[str, Any]]:
        table, columns, wanted = self.table, self.step.columns, self.step.examples
        if isinstance(wanted, list):
            ids = [case_id for case_id in map(nfc, wanted) if case_id in table.positions]
            for name in (name for name in wanted if nfc(name) not in ids and not self.bench.awaits_rows):
                problems.append(Problem(f'there is no case "{name}". {nearest(name, table.ids)}', ("examples",)))
        else:
            blanks = {
                case_id: sum(is_blank(table.columns[key][at]) for key in columns)
                for at, case_id in enumerate(table.ids)
            }
            usable = [case_id for case_id, number in blanks.items() if number < len(columns)]
            # The fullest rows first, people's before generated ones, and from all over the table.
            ids = sorted(
                usable,
                key=lambda name: (blanks[name], table.rows_from[table.positions[name]].file is None, digest(name)),
            )[:wanted]
        if not ids and not (self.step.instruction or self.step.system_prompt or self.bench.awaits_rows):
            problems.append(Problem("is required when there are no rows to take as examples.", ("instruction",)))
        if 0 < len(ids) < 3:
            self.warnings.append(
                f"{self.step.name} has only {count(len(ids), 'example')}. Three or more give better rows."
            )
        return [{key: table.columns[key][table.positions[case_id]] for key in columns} for case_id in ids]

    def adopt(self, entries: list[Entry]) -> None:
        if self.lookup("plan", "", self.stamp(), stays=False)[1]:
            return
        for entry in entries:
            if (entry.fingerprint, entry.round) == (self.stamp(), self.round) and entry.case not in self.bench.touched:
                self.bench.lock.put(entry)
        self._load()

    @cached_property
    def _written(self) -> list[str]:
        """Rows beyond the slots count too: they come back when `rows` is raised again."""
        rows = [entry for entry in self.bench.lock.of(self.step.name) if entry.kind == "row"]
        fresh = (self.stamp(), self.round)
        kept = [
            entry for entry in rows if (entry.fingerprint, entry.round) == fresh or entry.case in self.bench.touched
        ]
        return [self.text_of(values) for values in (*(entry.values for entry in kept), *self._plan.spare)]

    @cached_property
    def _seen(self) -> Seen:
        return Seen(self.table_texts() + self._written)

    def next_jobs(self) -> list[Job]:
        self._take_replies()
        exhausted = self._barren >= BARREN_CALLS or self._calls >= self._most_calls
        if not self.report.missing or exhausted or self.bench.setting.gateway.stopped:
            return []
        per_call = max(0.5, self._taken / self._calls) if self._calls else ROWS_PER_CALL
        wave = min(MAX_WAVE, self._most_calls - self._calls, math.ceil(self.report.missing / per_call))
        if self._barren:
            wave = min(wave, BARREN_CALLS)
        calls = range(self._plan.calls, self._plan.calls + wave)
        if len(self._plan.topics) < self._pages(calls.stop):
            return [self._plan_topics]
        self._replies = {call: [] for call in calls}
        return [partial(self._write, call, self._question(call)) for call in calls]

    def _take_replies(self) -> None:
        """In the order of the calls and not of their arrival, so that the same replies always give the same rows."""
        for call, rows in self._replies.items():
            taken = self._taken
            for row in rows[: 2 * ROWS_PER_CALL]:
                if (verdict := self._seen.add(text := self.text_of(row))) == "new":
                    self._plan.spare.append(row)
                    self._written.append(text)
                    self._taken += 1
                else:
                    self.rejected[f"{verdict.replace('_', ' ')}s"] += 1
            self._barren = 0 if self._taken > taken else self._barren + 1
            self._plan.calls, self._calls = call + 1, self._calls + 1
        self._replies = {}
        open_slots = [slot for slot in self.slots if not slot.done]
        for slot, row in zip(open_slots, self._plan.spare, strict=False):
            self.fill(slot, row)
        del self._plan.spare[: len(open_slots)]
        self.keep("plan", "", self.stamp(), self._plan.model_dump())

    def _pages(self, calls: int) -> int:
        return min(MAX_PAGES, math.ceil(calls / TOPICS_PER_PAGE))

    def _topics_question(self) -> Ask:
        taken = [topic for page in self._plan.topics for topic in page]
        material = {"examples": self._plan.examples[:15] or None, "topics_taken": taken or None}
        return Ask(self.messages(material, "topics", number=TOPICS_PER_PAGE), Topics)

    async def _plan_topics(self) -> None:
        """Topics only steer. If the model cannot plan any, the rows are written without."""
        try:
            topics = (await self.ask(self._topics_question().messages, Topics)).topics
        except CaseFailed:
            topics = []
        hide = self.bench.setting.secrets.in_outputs
        self._plan.topics.append(list(dict.fromkeys(hide(topic.strip()) for topic in topics if topic.strip())))

    def _question(self, call: int) -> Ask:
        def some(items: list[Any], number: int) -> list[Any] | None:
            start = int(digest(call), 16) % max(1, len(items))
            stride = max(1, len(items) // number)
            return [items[(start + step * stride) % len(items)] for step in range(min(number, len(items)))] or None

        page = self._plan.topics[call // TOPICS_PER_PAGE % MAX_PAGES] if self._plan.topics else []
        material = {
            "examples": some(self._plan.examples, EXAMPLES_PER_CALL),
            "topic": page[call % TOPICS_PER_PAGE % len(page)] if page else None,
            "already_written": [clip(text, 200) for text in some(self._written, 10) or []] or None,
        }
        columns = ", ".join(self.step.columns)
        return Ask(self.messages(material, "rows", batch=call + 1, number=ROWS_PER_CALL, columns=columns), self._shape)

    async def _write(self, call: int, question: Ask) -> None:
        try:
            self._replies[call] = self.read_rows(await self.ask(question.messages, question.shape))
            self.rejected["asked for and not given"] += max(0, ROWS_PER_CALL - len(self._replies[call]))
        except CaseFailed as error:
            self.rejected["lost to failed calls"] += ROWS_PER_CALL
            self._last_failure = error

    def planned(self) -> Iterator[Ask]:
        if calls := math.ceil(max(0, self.report.missing - len(self._plan.spare)) / ROWS_PER_CALL):
            yield replace(
                self._topics_question(), times=max(0, self._pages(self._plan.calls + calls) - len(self._plan.topics))
            )
            yield replace(self._question(0), times=calls)

    def apply(self, *, pretend: bool) -> None:
        if self.report.missing and self._last_failure:
            self.fail(next(slot.case_id for slot in self.slots if not slot.done), self._last_failure)
        super().apply(pretend=pretend)
