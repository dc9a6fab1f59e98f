"""Filling cells of the cases that are there, with one call for each: the generator, the modifier and the validator."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, create_model

from benchwright.batching import Job
from benchwright.benchmark.values import LIST_KEYS, to_value
from benchwright.errors import CaseFailed, Problem, nearest
from benchwright.models.structured import not_blank
from benchwright.models.transport import Messages
from benchwright.text import nfc
from benchwright.tools.base import Bench, Step, unknown_keys
from benchwright.tools.lock import Entry
from benchwright.tools.work import Ask, Text, Work, is_blank


@cache
def value_shape(key: str) -> type[BaseModel]:
    """A reply that fits its shape is cached, so the shape refuses all that the cell would."""

    def fits(text: str) -> str:
        to_value(text, is_list=key in LIST_KEYS, refuse_errors=False, key=key)
        return text

    return create_model("Value", value=(Annotated[Text, AfterValidator(not_blank), AfterValidator(fits)], ...))


@dataclass
class Filling:
    """How one tool fills its cells."""

    sources: dict[str, str]
    """The prompt's name for each key that is read. Empty, it is what the template names."""
    fill: str | list[str]
    request: dict[str, Any]
    """Values for the tool's frame."""
    shape: type[BaseModel]
    texts: Callable[[Any], dict[str, str]]
    """From a reply to a text for each key that is written."""
    yields_to_people: bool = True
    """Whether its cells stay as they are in a row that a person has edited."""


@dataclass(slots=True)
class _Item:
    case_id: str
    material: dict[str, Any]
    stamp: str
    entry: Entry | None
    done: bool


class CellWork(Work):
    def __init__(self, step: Step, bench: Bench, filling: Filling, problems: list[Problem]) -> None:
        super().__init__(step, bench, [])
        table, template = bench.table, self.template
        sources = filling.sources or {name: name for name in template.sources_among(table.keys)}
        self.reads, self._filling = list(sources.values()), filling
        if lacking := [
            f"{name} ({about.rstrip('.')})" for name, about in template.sources.items() if name not in sources
        ]:
            problems.append(
                Problem(f"the template also reads {', '.join(lacking)}. Bind it as name: key.", ("sources",))
            )
        if not sources:
            problems.append(Problem("is required: the keys to read.", ("sources",)))
        problems += unknown_keys(self.reads, table, "sources")
        if not len(table) and not bench.awaits_rows:
            problems.append(
                Problem(
                    f"the benchmark is empty here, and the {step.kind} works on cases. Only an augmenter makes them."
                )
            )
        self.require(problems + self._unknown_cases(), list(sources))

        self.items: list[_Item] = []
        self._ready: list[_Item] = []
        # Whether a cell is empty is not known while an earlier step has yet to make it.
        needed = {*self.reads, *(step.writes() if filling.fill == "empty" else ())}
        for position in self._chosen():
            case_id = table.ids[position]
            held, stays = self.held(case_id), filling.yields_to_people and case_id in bench.touched
            blank = any(is_blank(table.columns[key][position]) and key not in held for key in self.reads)
            if blank and not (stays and self._has_cells(case_id)):
                self.report.unusable += 1
            elif self.has_room([case_id], len(self.items)):
                material = {name: table.columns[key][position] for name, key in sources.items()}
                stamp = self.stamp(material)
                item = _Item(case_id, material, stamp, *self.lookup("cells", case_id, stamp, stays=stays))
                self.items.append(item)
                if not item.done and needed.isdisjoint(held):
                    self._ready.append(item)
        self.report.usable, self.report.missing = len(self.items), sum(not item.done for item in self.items)

    def _has_cells(self, case_id: str) -> bool:
        entry = self.bench.lock.get(self.step.name, "cells", case_id)
        return entry is not None and entry.round == self.round

    def _unknown_cases(self) -> list[Problem]:
        if not isinstance(self._filling.fill, list) or self.bench.awaits_rows:
            return []
        known = {*self.table.ids, *(case.case_id for case in self.table.left_out)}
        unknown = [case_id for case_id in map(nfc, self._filling.fill) if case_id not in known]
        return [
            Problem(f'there is no case "{name}". {nearest(name, self.table.ids)}', ("fill",)) for name in unknown[:5]
        ]

    def _chosen(self) -> Iterator[int]:
        """A cell that a person has edited is never chosen."""
        table, fill, written = self.table, self._filling.fill, list(self.step.writes())
        listed = set(map(nfc, fill)) if isinstance(fill, list) else None
        for position, case_id in enumerate(table.ids):
            if listed is not None and case_id not in listed:
                continue
            if fill == "empty" and not is_blank(table.columns[written[0]][position]):
                continue
            if not all(table.is_edited(case_id, key) for key in written):
                yield position

    def cases(self) -> dict[str, bool]:
        return {item.case_id: item.done for item in self.items}

    @property
    def can_start(self) -> bool:
        return bool(self._ready)

    def adopt(self, sampled: Mapping[str, Entry]) -> None:
        for item in self._ready:
            if not item.done and (entry := sampled.get(item.case_id)) and self.is_current(entry, item.stamp):
                self._fill(item, entry.values)

    def next_jobs(self) -> list[Job]:
        ready, self._ready = self._ready, []
        return [partial(self._make, item) for item in ready if not item.done]

    def planned(self) -> Iterator[Ask]:
        for item in self.items:
            with suppress(CaseFailed):  # A case that cannot fill the prompt costs nothing.
                if not item.done:
                    yield Ask(self._messages(item), self._filling.shape)

    def _messages(self, item: _Item) -> Messages:
        return self.messages(item.material, self.step.kind, **self._filling.request)

    async def _make(self, item: _Item) -> None:
        try:
            texts = self._filling.texts(await self.ask(self._messages(item), self._filling.shape))
            values = {key: self.cell(key, text) for key, text in texts.items()}
            self._fill(item, values)
        except CaseFailed as error:
            self.fail(item.case_id, error)

    def _fill(self, item: _Item, values: dict[str, Any]) -> None:
        item.entry, item.done = self.keep("cells", item.case_id, item.stamp, values), True

    def sample(self) -> list[dict[str, Any]]:
        shown = dict.fromkeys([*self.reads, *self.step.writes()])
        return [
            {
                "case_id": item.case_id,
                "before": {key: value for key in shown if (value := row[key]) is not None},
                "after": item.entry.values if item.entry and item.done else None,
            }
            for item in self.items
            for row in [self.table.row(self.table.positions[item.case_id])]
        ]

    def apply(self, *, pretend: bool) -> None:
        """A cell that could not be made again stays as it was."""
        written = self.step.writes()
        for item in self.items:
            values = item.entry.values if item.entry else {}
            if pretend and not item.done:
                values = {key: self.stand_in(item.case_id, key) for key in written}
            for key in written:
                if self.table.is_edited(item.case_id, key):
                    continue
                if key in values:
                    self.table.set(item.case_id, key, values[key], self.origin(item.entry))
                if not item.done and not pretend:
                    self.hold(item.case_id, key, self.step.name)
