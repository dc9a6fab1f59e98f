"""Outputs that were made earlier as the target."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from pydantic import Field, PositiveInt

from benchwright.config.options import ConfigPath
from benchwright.errors import CaseFailed, Problem, UserError, collecting
from benchwright.models.calls import Trace
from benchwright.setting import Setting
from benchwright.tables.read import read_table
from benchwright.targets.base import Outputs, Question, ReadyTarget, Target
from benchwright.text import as_text, count, nfc, to_json


class RecordedTarget(Target):
    """Reads outputs from a table, joined on the case id."""

    revision: ClassVar[int] = 1

    path: ConfigPath
    """A csv, tsv, xlsx, jsonl or parquet file."""
    id: str = "id"
    """The column that holds the case id."""
    outputs: Annotated[dict[str, str], Field(min_length=1)] = Field(default={"response": "response"})
    """For each output, its column."""
    repetition: str | None = None
    """The column that tells a case's rows apart. Its values, in ascending order, are the repetitions."""
    sheet: str | None = None
    header_row: PositiveInt | None = None
    encoding: str | None = None

    async def prepare(self, setting: Setting) -> ReadyTarget:
        # The outputs wait on disk, so that memory does not grow with them.
        spool = setting.cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        places: dict[tuple[str, str], tuple[int, int]] = {}
        content, offset = hashlib.sha256(), 0
        for key, outputs in self._rows():
            line = to_json(outputs).encode()
            places[key] = (offset, len(line))
            offset += spool.write(line)
            content.update(to_json(key).encode() + line)
        spool.flush()
        repetitions = sorted({repetition for _, repetition in places}, key=lambda text: (len(text), text))
        self._check_repetitions(len(repetitions), setting.repetitions)

        async def answer(question: Question, trace: Trace) -> Outputs:
            place = places.get((question.case_id, repetitions[question.repetition - 1]))
            if place is None:
                raise CaseFailed(f"{self.path.name} has no row for this case.")
            outputs: Outputs = json.loads(os.pread(spool.fileno(), place[1], place[0]))
            return outputs

        warnings = self._check_ids({case_id for case_id, _ in places}, setting)
        return ReadyTarget(answer, content.hexdigest(), outputs=list(self.outputs), warnings=warnings, timed=False)

    def _rows(self) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
        wanted = {("id",): self.id} | {("outputs", name): column for name, column in self.outputs.items()}
        if self.repetition:
            wanted["repetition",] = self.repetition
        problems: list[Problem] = []
        reading = read_table(
            self.path, list(wanted.values()), sheet=self.sheet, header_row=self.header_row, encoding=self.encoding
        )
        with reading as table:
            at = {}
            for option, column in wanted.items():
                with collecting(problems, *option):
                    at[option] = table.index(column)
            if problems:
                raise UserError(*problems)
            first_rows: dict[tuple[str, str], int] = {}
            for number, cells in table.rows():
                repetition = as_text(cells[at["repetition",]]).strip() if self.repetition else ""
                key = nfc(as_text(cells[at["id",]])).strip(), repetition
                if not key[0] or (self.repetition and not repetition):
                    raise UserError(
                        f'{table.place}, row {number}: "{self.repetition if key[0] else self.id}" is blank.'
                    )
                if first_rows.setdefault(key, number) != number:
                    raise UserError(
                        f'{table.place}: rows {first_rows[key]} and {number} are both for case "{key[0]}". '
                        "If they are repetitions, name the column that tells them apart in `repetition`."
                    )
                # A blank cell is an empty answer, which is scored like any other.
                values = {name: cells[at["outputs", name]] for name in self.outputs}
                yield key, {name: "" if value is None else value for name, value in values.items()}

    def _check_repetitions(self, recorded: int, asked: int) -> None:
        if not recorded:
            raise UserError(Problem(f"{self.path.name} has no rows.", ("path",)))
        if recorded != asked:
            advice = "" if self.repetition else " Or name the column that tells repetitions apart."
            mismatch = f"{self.path.name} holds {count(recorded, 'repetition')}, and evaluate.repetitions is {asked}."
            raise UserError(Problem(f"{mismatch} Set it to {recorded}.{advice}", ("repetition",)))

    def _check_ids(self, recorded: set[str], setting: Setting) -> tuple[str, ...]:
        ids = setting.benchmark.ids if setting.benchmark else []
        missing = [case_id for case_id in ids if case_id not in recorded]
        if ids and len(missing) == len(ids):
            unmatched = (
                f'no id in {self.path.name} is a case id: it has "{min(recorded)}", the benchmark has "{ids[0]}". '
                "Set map.id to the column that holds the same ids."
            )
            raise UserError(Problem(unmatched, ("id",)))
        if missing:
            return (f"{self.path.name} has no row for {count(len(missing), 'case')}, such as {missing[0]}.",)
        return ()
