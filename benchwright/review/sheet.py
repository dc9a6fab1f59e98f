"""Review in a spreadsheet."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchwright.errors import UserError
from benchwright.results import Result, Review, trace_id
from benchwright.review.labelling import Verdict, read_score
from benchwright.review.queue import Place, items, places_of
from benchwright.store.stored_run import StoredRun
from benchwright.tables.limits import fitted_to_excel
from benchwright.tables.read import read_table
from benchwright.tables.table import some_of
from benchwright.tables.write import write_table
from benchwright.text import as_text, whole

_ANSWERS = ["label", "note"]
_SHOWN = ["input", "reference", "output", "reason", "suggestion"]
_OPTIONAL = ["criterion", "repetition", "score", "note", "status", "trace_id"]

Cells = dict[str, str]


def write_sheet(path: Path, stored: StoredRun, places: Sequence[Place], suggestions: Mapping[Place, str]) -> None:
    def rows() -> Iterator[list[Any]]:
        for item in items(stored, places):
            (case_id, repetition, name), case = item.place, item.attempt.case
            output = whole(stored.run.definitions[name].read_from(item.attempt.outputs))
            reason = "" if item.blind else item.result.full_reason
            shown = [whole(case.inputs), whole(case.references), output, reason, suggestions.get(item.place, "")]
            shown = list(map(fitted_to_excel, shown)) if path.suffix.lower() == ".xlsx" else shown
            yield [case_id, name, None, None, *shown, repetition, trace_id(stored.run.id, case_id, repetition)]

    if path.exists() and _has_answers(path):
        raise UserError(f"{path} holds labels, which would be lost. Take them in with --from, and name another file.")
    write_table(path, ["case_id", "criterion", *_ANSWERS, *_SHOWN, "repetition", "trace_id"], rows())


def read_sheet(path: Path, stored: StoredRun, criterion: str | None) -> list[Verdict]:
    """A sheet of `review --to`, one of `export`, or any table with case_id and label. Every bad row is reported."""
    faults, asked = [], dict[Place, tuple[int, Cells]]()
    for number, cells in _rows(path):
        try:
            if not (cells["label"] or cells.get("score")):
                if cells.get("note") and "status" not in cells:
                    raise UserError("it has a note and no label.")
                continue
            for place in _places(stored, cells, criterion):
                if (other := asked.setdefault(place, (number, cells)))[1] != cells:
                    raise UserError(f"row {other[0]} is about the same result.")
        except UserError as error:
            faults.append(f"{path.name}, row {number}: {error}")
    verdicts = []
    for item in items(stored, list(asked)):
        number, cells = asked[item.place]
        try:
            if (score := _score(cells, item.result)) is not None:
                verdicts.append(Verdict(item.place, score, cells.get("note", "")))
        except UserError as error:
            faults.append(f"{path.name}, row {number}: {error}")
    if faults:
        raise UserError(*some_of(faults))
    return verdicts


def _rows(path: Path) -> Iterator[tuple[int, Cells]]:
    with read_table(path, ["case_id", "label"]) as table:
        at = {name: table.index(name) for name in ("case_id", "label")}
        for name in _OPTIONAL:
            with suppress(UserError):
                at[name] = table.index(name)
        for number, cells in table.rows():
            yield number, {name: as_text(cells[index]).strip() for name, index in at.items()}


def _has_answers(path: Path) -> bool:
    try:
        return any(cells["label"] or cells.get("note") for _, cells in _rows(path))
    except UserError:
        raise UserError(f"{path} is there already, and is no review sheet. Name another file.") from None


def _places(stored: StoredRun, cells: Cells, criterion: str | None) -> list[Place]:
    if (repetition := cells.get("repetition")) and not repetition.isdecimal():
        raise UserError(f'"{repetition}" is not the number of a repetition.')
    places = places_of(stored, cells["case_id"], cells.get("criterion") or criterion, int(repetition or 0) or None)
    if cells.get("trace_id") and cells["trace_id"] != trace_id(stored.run.id, *places[0][:2]):
        raise UserError(f"its trace_id is not of this case in run {stored.run.id}. Name the run that the sheet is of.")
    return places


def _score(cells: Cells, result: Result) -> float | None:
    label, score = cells["label"], read_score(cells.get("score"))
    if "status" in cells:
        # An export comes filled in. What it says of itself is no label, and must not undo one that was given since.
        known: list[Result | Review] = [result, *([result.review] if result.review else [])]
        if label in ("overridden", *(one.label for one in known)):
            label = ""
        if score is not None and any(one.score is not None and abs(one.score - score) < 1e-6 for one in known):
            score = None
    labelled = read_score(label)
    if labelled is not None and score is not None and (labelled >= 0.5) != (score >= 0.5):
        raise UserError(f'the label "{label}" and the score {score:g} disagree. Clear one of them.')
    return labelled if score is None else score
