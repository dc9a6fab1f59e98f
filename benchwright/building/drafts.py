"""A step's drafts: each distinct prompt and model, numbered, with its sample."""

from datetime import UTC, datetime
from functools import reduce
from operator import getitem
from typing import Any

from benchwright.config.load import LoadedConfig
from benchwright.errors import UserError
from benchwright.provenance import current_user
from benchwright.setting import Setting
from benchwright.store.builds import Builds, Draft
from benchwright.text import to_json
from benchwright.tools.base import Step
from benchwright.tools.lock import Entry, Lock

MODEL = "model is"
"""Among a draft's options, what its `model` stood for. Other steps may share that entry, so it is never restored."""


class Drafts:
    def __init__(self, loaded: LoadedConfig, setting: Setting, store: Builds) -> None:
        self._loaded, self._setting, self._store = loaded, setting, store

    def of(self, step: Step) -> list[Draft]:
        return self._store.drafts(self._loaded.config.name, step.name)

    def numbered(self, step: Step, number: int) -> Draft:
        drafts = {draft.number: draft for draft in self.of(step)}
        if number not in drafts:
            raise UserError(f"{step.name} has no draft {number}. It has: {', '.join(map(str, drafts)) or 'none'}.")
        return drafts[number]

    def find(self, step: Step, fingerprint: str) -> Draft | None:
        return next((draft for draft in self.of(step) if draft.fingerprint == fingerprint), None)

    def current(self, step: Step, fingerprint: str, lock: Lock) -> Draft:
        """Its numbers go on from the lock file's, which may have come from a teammate."""
        if known := self.find(step, fingerprint):
            return known
        own, locked = {draft.number for draft in self.of(step)}, lock.get(step.name, "draft", "", fingerprint)
        if locked and locked.draft and locked.fingerprint == fingerprint and locked.draft not in own:
            number = locked.draft
        else:
            number = 1 + max([0, *own, *(entry.draft or 0 for entry in lock.of(step.name))])
        options = self.written(step)
        if model := step.model_identity(self._setting):
            options[MODEL] = self._loaded.secrets.in_outputs(f"{model[0]} {to_json(model[1])}".removesuffix(" {}"))
        draft = Draft(
            number=number,
            fingerprint=fingerprint,
            options=options,
            created_at=datetime.now(UTC),
            created_by=current_user(),
        )
        self.save(step, draft)
        return draft

    def save(self, step: Step, draft: Draft) -> None:
        self._store.save_draft(self._loaded.config.name, step.name, draft)

    def written(self, step: Step) -> dict[str, Any]:
        """The options that make up a draft, as the config has them."""
        options: Any = reduce(getitem, self._loaded.config.step(step.name)[0], self._loaded.written)  # type: ignore[arg-type]
        return {name: value for name, value in options.items() if name not in step.selecting}

    def restore(self, step: Step, number: int) -> None:
        from benchwright.config.rewriting import rewrite

        wanted, present = dict(self.numbered(step, number).options), self.written(step)
        wanted.pop(MODEL, None)
        changes = {name: wanted.get(name) for name in present | wanted if wanted.get(name) != present.get(name)}
        if changes:
            rewrite(self._loaded.path, self._loaded.config.step(step.name)[0], changes)

    def approve(self, step: Step, fingerprint: str, lock: Lock, user: str) -> None:
        """The approval holds until the draft changes."""
        number = self.current(step, fingerprint, lock).number
        signed = {"by": user, "at": datetime.now(UTC).isoformat(timespec="seconds")}
        lock.put(Entry(step=step.name, kind="approval", fingerprint=fingerprint, draft=number, values=signed))
        lock.save()
