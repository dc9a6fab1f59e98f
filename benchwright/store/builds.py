"""What a workspace keeps about builds: the history of versions, expectations' results, and drafts."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field
from sqlalchemy import insert, select

from benchwright.errors import UserError
from benchwright.store import tables
from benchwright.store.database import upsert
from benchwright.text import to_json

if TYPE_CHECKING:
    from benchwright.benchmark.version import Benchmark
    from benchwright.store.store import Store


class VersionEntry(BaseModel):
    version: str
    cases: int
    built_at: datetime
    built_by: str
    commit: str | None


class Draft(BaseModel):
    """One way of doing a step: its prompt and its model."""

    number: int
    fingerprint: str
    options: dict[str, Any]
    """As the config had them."""
    created_at: datetime
    created_by: str
    sample: list[dict[str, Any]] | None = None
    entries: list[dict[str, Any]] = Field(default_factory=list, exclude=True)
    """What the sample would add to the lock file."""


class Builds:
    def __init__(self, store: "Store") -> None:
        self._store = store
        self._validations: dict[str, str] = {}

    def add(self, benchmark: "Benchmark", user: str, commit: str | None) -> None:
        """A build that gives the version of the one before adds nothing to the history."""
        self._store.add_benchmark(benchmark)
        if [entry.version for entry in self.versions(benchmark.name, 1)] != [benchmark.version]:
            entry = VersionEntry(
                version=benchmark.version,
                cases=len(benchmark),
                built_at=datetime.now(UTC),
                built_by=user,
                commit=commit,
            )
            row = {"pipeline": benchmark.name, "version": benchmark.version, "record": entry.model_dump_json()}
            self._store.write(insert(tables.versions), [row])

    def versions(self, pipeline: str, limit: int | None = None) -> list[VersionEntry]:
        """Newest first."""
        versions = tables.versions.c
        query = select(versions.record).where(versions.pipeline == pipeline).order_by(versions.number.desc())
        return [VersionEntry.model_validate_json(record) for (record,) in self._store.read(query.limit(limit))]

    def open_version(self, start: str) -> "Benchmark":
        version = tables.versions.c.version
        found = self._store.read(select(version).where(version.startswith(start, autoescape=True)).distinct())
        if len(found) != 1:
            fault = "more than one version starts" if found else "no version in this workspace starts"
            raise UserError(f'{fault} with "{start}". See `benchwright versions CONFIG`.')
        return self._store.benchmark(found[0][0])

    def validation(self, key: str) -> str | None:
        found = self._store.read(select(tables.validations.c.result).where(tables.validations.c.key == key))
        return str(found[0][0]) if found else self._validations.get(key)

    def note_validation(self, key: str, result: str) -> None:
        """It waits in memory for `save_validations`, since a config that turns out wrong must store nothing."""
        self._validations[key] = result

    def save_validations(self) -> None:
        if rows := [{"key": key, "result": result} for key, result in self._validations.items()]:
            self._store.write(upsert(tables.validations), rows)

    def drafts(self, pipeline: str, step: str) -> list[Draft]:
        drafts = tables.drafts.c
        query = select(drafts.record).where(drafts.pipeline == pipeline, drafts.step == step).order_by(drafts.number)
        return [Draft.model_validate_json(record) for (record,) in self._store.read(query)]

    def save_draft(self, pipeline: str, step: str, draft: Draft) -> None:
        row = {"pipeline": pipeline, "step": step, "number": draft.number}
        self._store.write(
            upsert(tables.drafts),
            [row | {"record": to_json(draft.model_dump(mode="json") | {"entries": draft.entries})}],
        )
