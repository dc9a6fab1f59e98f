"""Review in a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from benchwright.errors import UserError
from benchwright.results import label_of, trace_id
from benchwright.review.labelling import Verdict, read_score
from benchwright.review.queue import Item, Place, items, places_of
from benchwright.store.stored_run import StoredRun
from benchwright.tables.limits import fitted_to_excel
from benchwright.tables.read import read_table
from benchwright.tables.table import some_of
from benchwright.tables.write import write_table
from benchwright.text import as_text, nfc, number_in, whole

_ANSWERS = ["label", "note"]
_SHOWN = ["input", "reference", "output", "reason", "suggestion"]
_OPTIONAL = ["criterion", "repetition", "score", "note", "status", "trace_id", "reviewed_at"]
_OF_AN_EXPORT = {"status", "score"}

Cells = dict[str, str]


def write_sheet(path: Path, stored: StoredRun, places: Sequence[Place], suggestions: Mapping[Place, str]) -> None:
    def rows() -> Iterator[list[Any]]:
        for item in items(stored, places):
            (case_id, repetition, name), case = item.place, item.attempt.case
            output = whole(stored.run.to_review(name, item.attempt.outputs))
            reason = "" if item.blind else item.result.full_reason
            shown = [whole(case.inputs), whole(case.references), output, reason, suggestions.get(item.place, "")]
            shown = list(map(fitted_to_excel, shown)) if path.suffix.lower() == ".xlsx" else shown
            yield [case_id, name, None, None, *shown, repetition, trace_id(stored.run.id, case_id, repetition)]

    if path.exists() and _has_answers(path):
        raise _would_be_lost(path)
    write_table(path, ["case_id", "criterion", *_ANSWERS, *_SHOWN, "repetition", "trace_id"], rows())


def read_sheet(path: Path, stored: StoredRun, criterion: str | None) -> list[Verdict]:
    """A sheet of `review --to`, one of `export`, or any table with case_id and label. Every bad row is reported."""
    faults, asked = [], dict[Place, tuple[int, Cells]]()
    traced = cache(lambda: _ids_by_trace(stored))
    for number, cells in _rows(path):
        try:
            if not (cells["label"] or cells.get("score")):
                if cells.get("note"):
                    raise UserError("it has a note and no label.")
                continue
            if cells.get("trace_id") and nfc(cells["case_id"]) not in stored.scores.rows:
                # Excel retypes the ids of a csv file: 007 becomes 7, and 1-2 a date.
                cells["case_id"] = traced().get(cells["trace_id"], cells["case_id"])
            for place in _places(stored, cells, criterion):
                if (other := asked.setdefault(place, (number, cells)))[1] != cells:
                    raise UserError(f"row {other[0]} is about the same result.")
        except UserError as error:
            faults.append(f"{path.name}, row {number}: {error}")
    verdicts, history = [], defaultdict[tuple[str, str, str], list[float]](list)
    for label in stored.reviews.labels:
        history[label.case, label.criterion, label.when] += [] if label.score is None else [label.score]
    for item in items(stored, list(asked)):
        number, cells = asked[item.place]
        try:
            score = _score(_edited(cells, item, stored, history) if cells.keys() >= _OF_AN_EXPORT else cells)
            if score is not None:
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


def spare_a_filled_sheet(path: Path) -> None:
    """For whoever is about to write something else there."""
    try:
        with read_table(path, _SHOWN) as table:
            table.index("suggestion")
        filled = _has_answers(path)
    except UserError:
        return
    if filled:
        raise _would_be_lost(path)


def _would_be_lost(path: Path) -> UserError:
    return UserError(f"{path} holds labels, which would be lost. Take them in with --from, and name another file.")


def _places(stored: StoredRun, cells: Cells, criterion: str | None) -> list[Place]:
    repetition = number_in(cells.get("repetition") or "0")
    if repetition is None or not repetition.is_integer():
        raise UserError(f'"{cells["repetition"]}" is not the number of a repetition.')
    places = places_of(stored, cells["case_id"], cells.get("criterion") or criterion, int(repetition) or None)
    if cells.get("trace_id") and cells["trace_id"] != trace_id(stored.run.id, *places[0][:2]):
        raise UserError(f"its trace_id is not of this case in run {stored.run.id}. Name the run that the sheet is of.")
    return places


def _ids_by_trace(stored: StoredRun) -> dict[str, str]:
    repetitions = range(1, stored.run.repetitions + 1)
    return {trace_id(stored.run.id, case_id, at): case_id for case_id in stored.scores.case_ids for at in repetitions}


def _edited(cells: Cells, item: Item, stored: StoredRun, history: Mapping[tuple[str, str, str], list[float]]) -> Cells:
    """An export comes filled in. What it says of itself is no label, and must not undo one that was given since."""
    result, when = item.result, cells.get("reviewed_at")
    automatic = result.review or result
    known = [(one.label, one.score) for one in ([automatic, result] if when is None else [automatic])]
    if when:
        criterion = stored.run.definitions[item.place.criterion].fingerprint
        given = history.get((item.attempt.case.fingerprint, criterion, when))
        known = [(label_of(score), score) for score in given] if given else [(result.label, result.score)]
    label, score = cells["label"], read_score(cells["score"])
    same_label = label.casefold() in ("", "overridden", *((one or "").casefold() for one, _ in known))
    same_score = score is None or any(one is not None and abs(one - score) < 1e-6 for _, one in known)
    if same_label and same_score and cells.get("note"):  # A note alone confirms the score.
        if score is None:
            raise UserError("it has a note and no label.")
        same_score = False
    return {"label": "" if same_label else label, "score": "" if same_score else cells["score"]}


def _score(cells: Cells) -> float | None:
    label, score = cells["label"], read_score(cells.get("score"))
    labelled = read_score(label)
    if labelled is not None and score is not None and (labelled >= 0.5) != (score >= 0.5):
        raise UserError(f'the label "{label}" and the score {score:g} disagree. Clear one of them.')
    return labelled if score is None else score
