"""One step on one table: what the lock file has for it, what is left to make, and laying both over the table."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any

from jinja2 import TemplateSyntaxError
from pydantic import BaseModel, BeforeValidator

from benchwright.batching import Job
from benchwright.benchmark.origin import CellOrigin, origin_of
from benchwright.benchmark.values import LIST_KEYS, to_value
from benchwright.errors import CaseFailed, Problem, UserError
from benchwright.models.calls import Trace
from benchwright.models.structured import Shape, fence
from benchwright.models.transport import Messages
from benchwright.templates import Template
from benchwright.text import as_text, clip, digest
from benchwright.tools.base import Bench, Step
from benchwright.tools.lock import Entry, Kind
from benchwright.tools.prompts import frame
from benchwright.tools.report import Failure, StepReport

Text = Annotated[str, BeforeValidator(as_text)]
"""Models give a number or a list where they were asked for a text."""

_template = cache(Template)


@dataclass
class Ask:
    """A question for the step's model, and how many like it are planned."""

    messages: Messages
    shape: type[BaseModel]
    times: int = 1


class Work(ABC):
    def __init__(self, step: Step, bench: Bench, reads: list[str]) -> None:
        self.step, self.bench, self.table, self.reads = step, bench, bench.table, reads
        self.template = step.prompt_template(bench.setting)
        self.fingerprint = step.fingerprint(bench.setting)
        self.round = bench.lock.round(step.name)
        self.report = StepReport(step=step.name, tool=step.kind)
        self.warnings: list[str] = []
        self._system = step.system(self.template)
        self._sampled_cases = step.sampled_cases

    @abstractmethod
    def cases(self) -> dict[str, bool]:
        """The cases that it fills or adds, in order, and whether each is done."""

    def made_from(self, cases: Collection[str]) -> set[str]:
        """The other cases that it reads to give these."""
        return set()

    @property
    @abstractmethod
    def can_start(self) -> bool:
        """Whether something is missing that does not wait for an earlier step."""

    @abstractmethod
    def adopt(self, sampled: Mapping[str, Entry]) -> None:
        """Takes over what samples made, by case, so that what a person has seen is what is stored."""

    @abstractmethod
    def next_jobs(self) -> list[Job]:
        """What to do side by side next. It is asked again when those are done, until it gives none."""

    @abstractmethod
    def planned(self) -> Iterator[Ask]: ...

    @abstractmethod
    def sample(self) -> list[dict[str, Any]]:
        """For each case: `case_id`, and the values `before` and `after`. To be asked before `apply`."""

    @abstractmethod
    def apply(self, *, pretend: bool) -> None:
        """With `pretend`, what is missing gets a stand-in, so that later steps can count their work."""

    def has_room(self, cases: Iterable[str], taken: int) -> bool:
        """Whether these cases are worked on, after so many others. Only a sample passes over any."""
        if self._sampled_cases is not None:
            return not self._sampled_cases.isdisjoint(cases)
        return self.bench.limit is None or taken < self.bench.limit

    def hold(self, case_id: str, key: str, step: str) -> None:
        """Marks a cell that `step` has yet to make. What later steps made of it now would have to be paid for again."""
        table, at = self.table, self.table.positions[case_id]
        origin = origin_of(key, table.rows_from[at], table.cells_from.get(case_id))
        table.set(case_id, key, table.columns[key][at], origin | {"awaits": step})

    def held(self, case_id: str) -> dict[str, str]:
        """By key, the earlier step that has yet to make it."""
        origins = self.table.cells_from.get(case_id, {})
        return {key: origin["awaits"] for key, origin in origins.items() if "awaits" in origin}

    def require(self, problems: list[Problem], names: list[str]) -> None:
        """`names` are what the prompt may mention as {{ name }}."""
        if not self.step.model:
            problems.append(Problem("is required.", ("model",)))
        try:
            unknown = [name for name in _template(self._system).keys if name not in names]
        except TemplateSyntaxError as error:
            raise UserError(*problems, Problem(f"is not a valid template: {error.message}", ("template",))) from None
        if unknown:
            problems.append(
                Problem(f"the prompt has {{{{ {unknown[0]} }}}}, and may have: {', '.join(names) or 'none'}.")
            )
        if problems:
            raise UserError(*problems)

    def messages(self, material: dict[str, Any], request: str, **values: Any) -> Messages:
        system = _template(self._system).text(material) if "{" in self._system else self._system
        question = "\n\n".join(filter(None, [fence(material), _template(frame(request)).text(values)]))
        return [{"role": "system", "content": system}, {"role": "user", "content": question}]

    async def ask(self, messages: Messages, shape: type[Shape]) -> Shape:
        assert self.step.model
        model = self.bench.setting.model(self.step.model)
        return await model.ask(messages, shape, Trace(self.step.name), self.round)

    def cell(self, key: str, text: str) -> Any:
        """As ingest would read it, and with no secret, since the lock file goes into git."""
        value: Any = self.bench.setting.secrets.in_outputs(text.strip())
        if key in self._nested_keys:
            with suppress(ValueError, RecursionError):
                value = parsed if isinstance(parsed := json.loads(value), list | dict) else value
        try:
            return to_value(value, is_list=key in LIST_KEYS, refuse_errors=False, key=key)
        except ValueError as error:
            raise CaseFailed(f"The model's {key} cannot be used: {error}") from None

    @cached_property
    def _nested_keys(self) -> set[str]:
        """The model sees their lists and mappings as JSON, and answers in kind."""
        keys = {*self.reads, *self.step.writes()}
        return {key for key in keys if any(isinstance(value, list | dict) for value in self.table.columns[key])}

    def fail(self, case_id: str, error: Exception) -> None:
        reason = clip(self.bench.setting.secrets.in_messages(str(error)), 500)
        self.report.failed.append(Failure(case_id=case_id, reason=reason))

    def stamp(self, read: Any = None) -> str:
        return digest([self.fingerprint, read])

    def lookup(self, kind: Kind, case_id: str, stamp: str, *, stays: bool) -> tuple[Entry | None, bool]:
        """The case's entry, and whether that will do. One that `stays` will, however stale."""
        if (entry := self.bench.lock.get(self.step.name, kind, case_id, stamp)) is None:
            return None, False
        if entry.round != self.round and stays and kind == "row":
            # Even a refresh leaves an edited row: the edit would land on a question that its author never saw.
            self.bench.lock.put(entry := entry.model_copy(update={"fingerprint": stamp, "round": self.round}))
        if entry.round == self.round and entry.fingerprint != stamp and stays:
            self.report.stale.append(case_id)
        return entry, entry.round == self.round and (entry.fingerprint == stamp or stays)

    def is_current(self, entry: Entry, stamp: str) -> bool:
        return (entry.fingerprint, entry.round) == (stamp, self.round)

    def keep(self, kind: Kind, case_id: str, stamp: str, values: dict[str, Any]) -> Entry:
        model = self.bench.setting.models.options(self.step.model).model if self.step.model else None
        entry = Entry(
            step=self.step.name,
            kind=kind,
            case=case_id,
            values=values,
            fingerprint=stamp,
            round=self.round,
            draft=self.report.draft,
            model=model,
        )
        self.bench.lock.put(entry)
        if not self.bench.lock.made[self.step.name]:
            self.bench.lock.put(
                Entry(step=self.step.name, kind="draft", fingerprint=self.fingerprint, draft=self.report.draft)
            )
        if case_id:
            self.bench.lock.made[self.step.name] += 1
            self.report.missing -= 1
        return entry

    def origin(self, entry: Entry | None) -> CellOrigin:
        return {"kind": "step", "step": self.step.name, "draft": entry and entry.draft, "model": entry and entry.model}

    def stand_in(self, case_id: str, key: str) -> str:
        return f"The {key} of {case_id}, which {self.step.name} has yet to make."


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
