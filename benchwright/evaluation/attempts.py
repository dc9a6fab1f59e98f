"""One case, once: ask the target, then score what it answered."""

import asyncio
from collections.abc import Callable

from benchwright.criteria.base import Criterion, Subject
from benchwright.errors import CaseFailed, Stopped
from benchwright.models.calls import Trace
from benchwright.redaction import HIDDEN
from benchwright.results import Attempt, Result, failed
from benchwright.setting import Setting
from benchwright.targets.base import Question, ReadyTarget
from benchwright.text import to_json


class Examiner:
    def __init__(self, target: ReadyTarget | None, criteria: dict[str, Criterion], setting: Setting) -> None:
        """Without a target, only outputs that are there already are scored."""
        self.target, self.criteria, self._setting = target, criteria, setting
        self.stopped: str | None = None
        """Why some case was left undone."""

    def open_criteria(self, attempt: Attempt) -> list[str]:
        return [
            name for name in self.criteria if name not in attempt.results or attempt.results[name].status == "error"
        ]

    async def complete(self, attempt: Attempt, trace_id: str, keep: Callable[[], None]) -> None:
        """Does what the attempt lacks. `keep` is called once its outputs are there, before a judge is waited for."""
        results = attempt.results
        names = self.open_criteria(attempt)
        results |= {name: skip for name in names if (skip := self.criteria[name].exemption(attempt.case))}
        names = self.open_criteria(attempt)
        if names and attempt.outputs and HIDDEN in to_json(attempt.outputs):
            # What was stored is not what the target said, and would get another score.
            if self.target is None:
                results |= dict.fromkeys(
                    names, failed("The stored output had a secret hidden, so it is not scored again.")
                )
                return
            attempt.outputs, names = (
                None,
                [name for name in self.criteria if not self.criteria[name].exemption(attempt.case)],
            )
        if attempt.outputs is None:
            if failure := await self._ask_target(attempt, trace_id):
                results |= dict.fromkeys(names, failure)
                return
            if any(self.criteria[name].waits for name in names):
                keep()
        waiting = [name for name in names if self.criteria[name].waits]
        side_by_side = waiting if len(waiting) > 1 else []
        for name in names:
            if name not in side_by_side:
                await self._score(name, attempt, trace_id)
        if side_by_side:
            await asyncio.gather(*(self._score(name, attempt, trace_id) for name in side_by_side))

    async def _ask_target(self, attempt: Attempt, trace_id: str) -> Result | None:
        if self.target is None:
            return failed("The run whose outputs are scored has none for this case.")
        try:
            self._setting.gateway.raise_if_stopped()
            question = Question(attempt.case.id, attempt.repetition, attempt.case.inputs)
            attempt.outputs = await self.target.answer(question, Trace("target", attempt.trace, trace_id))
        except Exception as error:
            return self._failure("The target failed. ", error)
        return None

    async def _score(self, name: str, attempt: Attempt, trace_id: str) -> None:
        criterion, trace = self.criteria[name], Trace(name, attempt.trace, trace_id)
        subject = Subject(attempt.case, attempt.outputs or {}, attempt.repetition, trace, self._setting)
        evidence = None
        try:
            evidence = criterion.evidence_hash(subject)
            result = await criterion.score(subject)
        except Exception as error:
            result = self._failure("", error)
        result.evidence = evidence
        attempt.results[name] = result

    def _failure(self, opening: str, error: Exception) -> Result:
        """Even a plugin's own bug is one case's error, and never a score."""
        if isinstance(error, Stopped):
            self.stopped = self.stopped or str(error)
            return failed(f"Not run: {error}")
        return failed(opening + (str(error) if isinstance(error, CaseFailed) else f"{type(error).__name__}: {error}"))
