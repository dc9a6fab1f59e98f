"""Exactly so many distinct new rows, from a model that may miscount and repeat itself."""

import itertools
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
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
    begun: int = 0
    """More than `calls` while a wave is under way. After an interruption the cache has its replies."""
    spare: list[dict[str, Any]] = []
    """Good rows beyond those that were asked for."""


class NewRows(RowWork):
    def __init__(self, step: Augmenter, bench: Bench) -> None:
        super().__init__(step, bench)
        self._shape = rows_shape(tuple(step.columns), ROWS_PER_CALL)
        self._replies: dict[int, list[dict[str, Any]]] = {}
        self._calls = self._taken = self._barren = 0
        self._last_failure: CaseFailed | None = None
        self._plans_topics = True

        entry, self._pinned = self.lookup("plan", "", self.stamp(), stays=False)
        problems: list[Problem] = []
        self._examples = [] if self._pinned else self._choose_examples(problems)
        self.require(problems, [])
        examples = [self.table.row(self.table.positions[case_id]) for case_id in self._examples]
        fresh = Plan(examples=[{key: row[key] for key in step.columns} for row in examples])
        self._plan = Plan(**entry.values) if entry and self._pinned else fresh
        self._unsifted, self._plan.spare = self._plan.spare, []
        """Rows written earlier, whose like the source files may have gained since."""
        for number in self._numbers()[: bench.limit]:
            self.add_slot(f"{step.name}-{number}", self.stamp())
        self._most_calls = 2 * self.report.missing + BARREN_CALLS

    def _numbers(self) -> Sequence[int]:
        """Under `total`, a new source row takes the place of the last generated one that no person has worked on."""
        step, lock = self.step, self.bench.lock
        if step.total is None:
            return range(1, (step.rows or 0) + 1)
        ends = (name.removeprefix(f"{step.name}-") for name in self.worked_on if lock.get(step.name, "row", name))
        kept = {int(end) for end in ends if end.isdecimal()}
        others = (number for number in itertools.count(1) if number not in kept)
        wanted = max(0, step.total - len(self.table) - len(kept)) + self.bench.more
        return sorted([*kept, *itertools.islice(others, wanted)])

    def _choose_examples(self, problems: list[Problem]) -> list[str]:
        table, columns, wanted = self.table, self.step.columns, self.step.examples
        if isinstance(wanted, list):
            ids = [case_id for case_id in map(nfc, wanted) if case_id in table.positions]
            for name in (name for name in wanted if nfc(name) not in ids and not self.bench.awaits_rows):
                problems.append(Problem(f'there is no case "{name}". {nearest(name, table.ids)}', ("examples",)))
        else:
            blanks = {
                case_id: sum(is_blank(table.columns[key][at]) and key not in self.held(case_id) for key in columns)
                for at, case_id in enumerate(table.ids)
            }

            def rank(case_id: str) -> tuple[int, bool, str]:
                """The fullest rows first, from all over the source files, and then the first of the generated ones."""
                generated = table.rows_from[table.positions[case_id]].file is None
                return blanks[case_id], generated, "" if generated else digest(case_id)

            ids = sorted((case_id for case_id, number in blanks.items() if number < len(columns)), key=rank)[:wanted]
        if not ids and not (self.step.instruction or self.step.system_prompt or self.bench.awaits_rows):
            problems.append(Problem("is required when there are no rows to take as examples.", ("instruction",)))
        if 0 < len(ids) < 3:
            self.warnings.append(
                f"{self.step.name} has only {count(len(ids), 'example')}. Three or more give better rows."
            )
        return ids

    def made_from(self, cases: Collection[str]) -> set[str]:
        return set(self._examples if any(not slot.done and slot.case_id in cases for slot in self.slots) else ())

    @property
    def can_start(self) -> bool:
        """Examples are pinned for good, so not while an earlier step has yet to finish one."""
        held = {key for case_id in self._examples for key in self.held(case_id)}
        return bool(self.report.missing) and held.isdisjoint(self.step.columns)

    def adopt(self, sampled: Mapping[str, Entry]) -> None:
        if not (entry := sampled.get("")) or not self.is_current(entry, self.stamp()):
            return
        plan, own = Plan(**entry.values), self._plan
        if self._pinned:
            own.calls = max(own.calls, plan.calls)
        elif plan.examples == own.examples or (
            # A new sample shows what changed examples give. A build keeps the sample unless all of them have changed.
            self.bench.limit is None and any(example in own.examples for example in plan.examples)
        ):
            self._plan, self._examples = plan.model_copy(update={"spare": []}), []
        else:
            return
        entries = (sampled[case_id] for case_id in sorted(filter(None, sampled), key=lambda name: (len(name), name)))
        rows = [entry.values for entry in entries if self.is_current(entry, self.stamp())]
        self._unsifted += rows + plan.spare
        self._fill_slots()

    @cached_property
    def _seen(self) -> Seen:
        """Rows beyond the slots count too: they come back when `rows` is raised again."""
        rows = [
            entry.values
            for entry in self.bench.lock.of(self.step.name)
            if entry.kind == "row" and (self.is_current(entry, self.stamp()) or entry.case in self.bench.touched)
        ]
        return Seen(self.table_texts() + list(map(self.text_of, rows)))

    def _offer(self, row: dict[str, Any]) -> str:
        if (verdict := self._seen.add(self.text_of(row))) == "new":
            self._plan.spare.append(row)
        return verdict

    def _fill_slots(self) -> None:
        while self._unsifted:
            self._offer(self._unsifted.pop(0))
        open_slots = [slot for slot in self.slots if not slot.done]
        for slot, row in zip(open_slots, self._plan.spare, strict=False):
            self.fill(slot, row)
        del self._plan.spare[: len(open_slots)]

    def next_jobs(self) -> list[Job]:
        if self.report.missing and not self.can_start:
            return []
        self._take_replies()
        self._fill_slots()
        jobs = self._next_wave()
        self.keep("plan", "", self.stamp(), self._plan.model_dump())
        if not jobs and self.report.missing and self._last_failure:
            self.fail(next(slot.case_id for slot in self.slots if not slot.done), self._last_failure)
        return jobs

    def _next_wave(self) -> list[Job]:
        plan, allowed = self._plan, self._most_calls - self._calls
        if not self.report.missing or self._barren >= BARREN_CALLS or allowed < 1 or self.bench.setting.gateway.stopped:
            return []
        if (wave := min(allowed, plan.begun - plan.calls)) < 1:
            per_call = max(0.5, self._taken / self._calls) if self._calls else ROWS_PER_CALL
            wave = min(BARREN_CALLS if self._barren else MAX_WAVE, allowed, math.ceil(self.report.missing / per_call))
            if self._plans_topics and len(plan.topics) < self._pages(plan.calls + wave):
                return [self._plan_topics]
            plan.begun = plan.calls + wave
        self._replies = {call: [] for call in range(plan.calls, plan.calls + wave)}
        written = self._written()
        return [partial(self._write, call, self._question(call, written)) for call in self._replies]

    def _take_replies(self) -> None:
        """In the order of the calls and not of their arrival, so that the same replies always give the same rows."""
        for call, rows in self._replies.items():
            verdicts = [self._offer(row) for row in rows[: 2 * ROWS_PER_CALL]]
            self.reject("duplicates", verdicts.count("duplicate"))
            self.reject("near duplicates", verdicts.count("near_duplicate"))
            self._taken += verdicts.count("new")
            self._barren = 0 if "new" in verdicts else self._barren + 1
            self._plan.calls, self._calls = call + 1, self._calls + 1
        self._replies = {}

    def _written(self) -> list[dict[str, Any]]:
        """The same for a build that goes on after an interruption, so that it asks the same questions."""
        return [slot.entry.values for slot in self.slots if slot.entry and slot.done]

    def _pages(self, calls: int) -> int:
        return min(MAX_PAGES, math.ceil(calls / TOPICS_PER_PAGE))

    def _topics_question(self) -> Ask:
        taken = [topic for page in self._plan.topics for topic in page]
        material = {"examples": self._plan.examples[:15] or None, "topics_taken": taken or None}
        return Ask(self.messages(material, "topics", number=TOPICS_PER_PAGE), Topics)

    async def _plan_topics(self) -> None:
        """Topics only steer. If the model cannot plan any now, the rows are written without."""
        try:
            topics = (await self.ask(self._topics_question().messages, Topics)).topics
        except CaseFailed:
            topics = []
        hide = self.bench.setting.secrets.in_outputs
        if page := list(dict.fromkeys(hide(topic.strip()) for topic in topics if topic.strip())):
            self._plan.topics.append(page)
        self._plans_topics = bool(page)

    def _question(self, call: int, written: list[dict[str, Any]]) -> Ask:
        def some(items: list[Any], number: int) -> list[Any] | None:
            start = int(digest(call), 16) % max(1, len(items))
            stride = max(1, len(items) // number)
            return [items[(start + step * stride) % len(items)] for step in range(min(number, len(items)))] or None

        page = self._plan.topics[call // TOPICS_PER_PAGE % len(self._plan.topics)] if self._plan.topics else []
        material = {
            "examples": some(self._plan.examples, EXAMPLES_PER_CALL),
            "topic": page[call % TOPICS_PER_PAGE % len(page)] if page else None,
            "already_written": [clip(self.text_of(row), 200) for row in some(written, 10) or []] or None,
        }
        columns = ", ".join(self.step.columns)
        return Ask(self.messages(material, "rows", batch=call + 1, number=ROWS_PER_CALL, columns=columns), self._shape)

    async def _write(self, call: int, question: Ask) -> None:
        try:
            reply: Any = await self.ask(question.messages, question.shape)
            self._replies[call] = self.read_rows(reply)
            self.reject("asked for and not given", ROWS_PER_CALL - len(reply.rows))
        except CaseFailed as error:
            self.reject("lost to failed calls", ROWS_PER_CALL)
            self._last_failure = error

    def planned(self) -> Iterator[Ask]:
        if calls := math.ceil(max(0, self.report.missing - len(self._unsifted)) / ROWS_PER_CALL):
            yield replace(
                self._topics_question(), times=max(0, self._pages(self._plan.calls + calls) - len(self._plan.topics))
            )
            written, begun = self._written(), range(self._plan.calls, self._plan.begun)[:calls]
            yield from (self._question(call, written) for call in begun)
            yield replace(self._question(self._plan.calls + len(begun), written), times=calls - len(begun))
