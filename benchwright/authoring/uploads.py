"""One more source file: it is put beside the config, and appended to `ingest` with its own mapping."""

import filecmp
import shutil
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from benchwright.authoring.opening import amend, changing, text_of
from benchwright.authoring.standing import Standing
from benchwright.benchmark.case import CASE_ID, Role
from benchwright.benchmark.propose import propose
from benchwright.benchmark.source import constant_of
from benchwright.config.entries import with_entry
from benchwright.config.load import load_config
from benchwright.config.sources import Constant
from benchwright.config.variables import literal
from benchwright.errors import UserError
from benchwright.tables.cells import Cell, fold
from benchwright.tables.formats import kind_of
from benchwright.tables.read import read_table
from benchwright.text import as_text, map_texts

PREVIEW_ROWS = 5


class Mapping(BaseModel):
    sheet: str | None = None
    header_row: int | None = Field(default=None, ge=1)
    last_row: int | None = Field(default=None, ge=1)
    columns: dict[str, str] = {}
    """The column of each key, and of `case_id`. A key that is neither here nor among the constants stays blank."""
    constants: dict[str, str] = {}
    others_as_metadata: bool = True


@dataclass
class Inspection:
    keys: dict[str, Role]
    columns: list[str]
    preview: list[list[Cell]]
    rows: int
    proposal: Mapping
    notes: list[str]


def sheets_of(file: Path) -> list[str]:
    if kind_of(file) != "xlsx":
        return []
    from benchwright.tables.xlsx import sheet_names

    with suppress(UserError):
        return sheet_names(file)[0]
    return []


def mappable_keys(standing: Standing) -> dict[str, Role]:
    """Those that source files fill. Under `columns`, an `id` that `map` lacks would stand for the case's id."""
    mapped = standing.loaded.config.map.roles
    return {
        key: role
        for key, role in standing.table.keys.items()
        if key in mapped or (standing.table.headers.get(key) and key != "id")
    }


def inspect(standing: Standing, file: Path, sheet: str | None, header_row: int | None) -> Inspection:
    """A key takes the column that has its name or that of its earlier sources, or else what `init --from` guesses."""
    keys, key_map = mappable_keys(standing), standing.loaded.config.map
    known = {key: [key, *standing.table.headers.get(key, [])] for key in (CASE_ID, *keys)}
    guess = None
    with suppress(UserError):  # Reading it, below, finds what is wrong with the file itself.
        guess = propose(file, sheet=sheet, header_row=header_row)
    guessed = guess.key_map["input"] | guess.key_map.get("reference", {}) if guess else {}
    wanted = [*(name for names in known.values() for name in names), *guessed.values()]
    with read_table(file, wanted, sheet=sheet, header_row=header_row) as table:
        last_row = guess.source.get("last_row") if guess and guess.source.get("sheet") == table.sheet else None
        rows = table.rows(last_row)
        preview = [cells for _, cells in islice(rows, PREVIEW_ROWS)]
        total = len(preview) + sum(1 for _ in rows)
    if not total:
        raise UserError(f"{file.name} has a header and no rows.")

    free, columns = {fold(column): column for column in table.columns}, {}
    for candidates in (known, {key: [column] for key, column in guessed.items() if key in keys}):
        for key, names in candidates.items():
            if key not in columns and (name := next((name for name in map(fold, names) if name in free), None)):
                columns[key] = free.pop(name)
    constants = {
        key: as_text(constant_of(binding))
        for key, binding in key_map.bindings.items()
        if isinstance(binding, Constant) and key not in columns
    }
    proposal = Mapping(
        sheet=table.sheet,
        header_row=header_row,
        last_row=last_row,
        columns=columns,
        constants=constants,
        others_as_metadata=key_map.unmapped == "metadata",
    )
    notes = [f"What follows row {last_row} looks like totals or notes, and is left out."] if last_row else []
    notes += [
        f'No header is known for {key}, so "{columns[key]}" is a guess. Check it.'
        for key in columns
        if fold(columns[key]) not in map(fold, known[key])
    ]
    return Inspection(keys, table.columns, preview, total, proposal, notes)


def append(config: Path, standing: Standing, file: Path, mapping: Mapping) -> Path:
    """Gives the file's place in the project."""
    with changing(config):
        options = load_config(config).config
        for source in options.ingest:
            same_part = source.sheet == mapping.sheet or len(sheets_of(file)) < 2
            if same_part and not source.where and source.path.is_file() and filecmp.cmp(source.path, file, False):
                raise UserError(f"{file.name} is in the benchmark already, as {source.path.name}.")
        inputs = options.map.input
        if not any(key in mapping.columns for key in inputs):
            raise UserError(f"no input has a column. Choose one for {' or '.join(inputs)}.")
        folder = config.with_suffix("")
        names = (file.name if number == 1 else f"{file.stem}-{number}{file.suffix}" for number in count(1))
        place = folder / next(name for name in names if not (folder / name).exists())
        entry = {
            "path": place.relative_to(config.parent).as_posix(),
            **mapping.model_dump(include={"sheet", "header_row", "last_row"}),
            "columns": _differing(standing, mapping) or None,
            "unmapped": ("metadata" if mapping.others_as_metadata else "drop"),
        }
        entry = {name: value for name, value in entry.items() if value is not None}
        text, was_there = with_entry(text_of(config), ("ingest",), map_texts(entry, literal)), folder.exists()
        try:
            folder.mkdir(exist_ok=True)
            shutil.copyfile(file, place)
            amend(config, text)
        except Exception as error:
            with suppress(OSError):
                place.unlink(missing_ok=True)
                if not was_there:
                    folder.rmdir()
            if isinstance(error, OSError):
                raise UserError(f"cannot write {place}: {error.strerror}.") from None
            raise
    return place


def _differing(standing: Standing, mapping: Mapping) -> dict[str, Any]:
    """Where the file differs from `map`."""
    key_map = standing.loaded.config.map
    usual = key_map.model_dump(include={"input", "reference", "metadata"}, warnings=False)
    bindings = {CASE_ID: key_map.id} | usual["input"] | usual["reference"] | usual["metadata"]
    chosen = {
        key: {"value": mapping.constants[key]} if key in mapping.constants else mapping.columns.get(key)
        for key in (CASE_ID, *mappable_keys(standing))
    }
    return {key: binding for key, binding in chosen.items() if binding != bindings.get(key)}
