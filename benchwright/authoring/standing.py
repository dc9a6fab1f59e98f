"""A benchmark as its files stand, with no call made."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchwright.authoring.opening import ask, build_with
from benchwright.benchmark.case import Case, Role
from benchwright.benchmark.origin import CellOrigin, origin_of
from benchwright.benchmark.records import beside
from benchwright.benchmark.table import CaseTable
from benchwright.building.report import BuildReport
from benchwright.config.load import LoadedConfig, load_config
from benchwright.config.pipeline import Config
from benchwright.criteria.sql_result import SqlResult
from benchwright.errors import CaseFailed, UserError
from benchwright.results import KeptTable
from benchwright.session import Session
from benchwright.text import as_text, nfc


@dataclass
class Standing:
    loaded: LoadedConfig
    table: CaseTable
    version: str
    report: BuildReport
    """With what the steps have yet to make."""
    warnings: list[str]
    deleted: set[str]
    fingerprints: dict[str, str]
    """Of each step's current draft."""

    def origin(self, position: int, key: str) -> CellOrigin:
        return origin_of(key, self.table.rows_from[position], self.table.cells_from.get(self.table.ids[position]))

    def search(self, text: str) -> list[int] | range:
        """The positions of the cases with this text in their id or in a cell."""
        if not (wanted := nfc(text).strip().casefold()):
            return range(len(self.table))
        return [position for position, row in enumerate(self.folded) if wanted in row]

    @cached_property
    def folded(self) -> list[str]:
        rows = zip(self.table.ids, *self.table.columns.values(), strict=True)
        return ["\n".join(map(as_text, row)).casefold() for row in rows]

    @property
    def sql_keys(self) -> set[str]:
        return {criterion.reference_key() for criterion in _sql_criteria(self.loaded.config)}


def stand(config: Path) -> Standing:
    def read(session: Session) -> Standing:
        builder = session.builder
        build, survey = builder.as_it_stands, builder.survey
        return Standing(
            session.loaded,
            build.table,
            build.benchmark.version,
            build.report.model_copy(update={"steps": survey.report.steps}),
            [*map(str, survey.loose_edits), *build.benchmark.warnings, *build.warnings],
            {edit.case for edit in builder.recipe.edits if edit.action == "delete"},
            {step.name: step.fingerprint(session.setting) for _, step in session.config.steps},
        )

    return build_with(config, read)


def stamp(config: Path) -> tuple[Any, ...]:
    """It changes with any file that the benchmark is built from."""
    options = load_config(config).config
    files = [config, beside(config, "edits"), beside(config, "lock"), *(source.path for source in options.ingest)]
    files += [config.parent / step.template for _, step in options.steps if step.template]
    states = (file.stat() if file.exists() else None for file in files)
    return tuple(state and (state.st_ino, state.st_size, state.st_mtime_ns) for state in states)


def reference_rows(config: Path, key: str, values: dict[str, Any], keys: dict[str, Role]) -> KeptTable | None:
    """Runs the SQL in a case's `key` as its criterion would: on that case's database, which it cannot change."""

    async def run(session: Session) -> KeptTable | None:
        inputs, references, metadata = (
            {name: values.get(name) for name in keys if keys[name] == role}
            for role in ("input", "reference", "metadata")
        )
        case = Case("", "", inputs, references, metadata)
        for criterion in _sql_criteria(session.config):
            if criterion.reference_key() == key and criterion.selects(case.values):
                await criterion.prepare(session.setting)
                try:
                    return await criterion.reference_rows(case)
                except CaseFailed as error:
                    raise UserError(str(error)) from None
        raise UserError(f"no sql_result criterion reads {key} in this case, so it has no database.")

    return ask(config, run)


def _sql_criteria(config: Config) -> list[SqlResult]:
    criteria = config.evaluate.criteria.values() if config.evaluate else []
    return [criterion for criterion in criteria if isinstance(criterion, SqlResult)]
