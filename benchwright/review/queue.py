"""Which results a person is asked about."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, tee
from typing import NamedTuple

import numpy as np

from benchwright.errors import UserError, nearest, suggest
from benchwright.results import Attempt, Result
from benchwright.store.labels import Draw, Reviews
from benchwright.store.scores import PENDING, SCORED
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.text import count, digest, nfc

_READ_AT_ONCE = 200


class Place(NamedTuple):
    case_id: str
    repetition: int
    criterion: str


@dataclass
class Item:
    place: Place
    attempt: Attempt
    blind: bool
    """It was drawn to check the judge, whose verdict the reviewer should therefore not see."""

    @property
    def result(self) -> Result:
        return self.attempt.results[self.place.criterion]


def criteria_named(stored: StoredRun, name: str | None) -> list[str]:
    names = list(stored.run.definitions)
    if name is not None and nfc(name) not in names:
        raise UserError(f'run {stored.run.id} has no criterion "{name}". {suggest(name, names, "criteria")}')
    return names if name is None else [nfc(name)]


def awaiting(stored: StoredRun, criterion: str | None = None) -> list[Place]:
    """What was drawn and has no label, in the order drawn, and then what is pending. Equal results come once."""
    scores, names = stored.scores, criteria_named(stored, criterion)
    places = [place for place in drawn(stored) if place.criterion in names]
    at = [(scores.rows[case_id], repetition - 1, scores.criteria.index(name)) for case_id, repetition, name in places]
    found = {place: None for place, index in zip(places, at, strict=True) if index not in scores.labels}
    seen = set()
    for row, repetition, column in np.argwhere(scores.status == PENDING).tolist():
        likeness = scores.fingerprints[row], column, scores.evidence[row, repetition, column]
        if scores.criteria[column] in names and likeness not in seen:
            seen.add(likeness)
            found[Place(scores.case_ids[row], repetition + 1, scores.criteria[column])] = None
    return list(found)


def drawn(stored: StoredRun) -> list[Place]:
    return _case_by_case(stored.reviews.draws)


def _case_by_case(draws: list[Draw]) -> list[Place]:
    """Each case's criteria follow each other, so that a reviewer reads it once."""
    ranked = (
        (draw.seed, rank, Place(*place, draw.criterion)) for draw in draws for rank, place in enumerate(draw.places)
    )
    return list(dict.fromkeys(place for _, _, place in sorted(ranked)))


def draw(store: Store, stored: StoredRun, size: int, seed: int, criterion: str | None = None) -> list[Place]:
    """Cases that a judge scored, at random. A larger sample with the same seed begins with the smaller one."""
    run, scores, chance = stored.run, stored.scores, random.Random(seed)
    names = criteria_named(stored, criterion)
    names = [name for name in names if run.definitions[name].is_opinion] or names
    rows = chance.sample(range(len(scores.case_ids)), len(scores.case_ids))
    orders = tee(((row, chance.sample(range(run.repetitions), run.repetitions)) for row in rows), len(names))
    draws = []
    for name, order in zip(names, orders, strict=True):
        judged = scores.automatic_status[..., scores.criteria.index(name)] == SCORED
        first = ((row, next((at for at in repetitions if judged[row, at]), None)) for row, repetitions in order)
        found = ((scores.case_ids[row], repetition + 1) for row, repetition in first if repetition is not None)
        if places := list(islice(found, min(size, len(rows)))):
            draws.append(Draw(id=digest([name, places]), criterion=name, seed=seed, places=places))
    if not draws:
        raise UserError(f"run {run.id} has no scored result under {', '.join(names)} to draw from.")
    store.take_in(stored)
    store.labels.add(run.id, reviews := Reviews(draws=draws))
    stored.learn(reviews)
    return _case_by_case(draws)


def items(stored: StoredRun, places: Sequence[Place]) -> Iterator[Item]:
    sample = set(drawn(stored))
    for start in range(0, len(places), _READ_AT_ONCE):
        some = places[start : start + _READ_AT_ONCE]
        attempts = {(one.case.id, one.repetition): one for one in stored.attempts(place.case_id for place in some)}
        yield from (Item(place, attempts[place[:2]], place in sample) for place in some)


def places_of(stored: StoredRun, case_id: str, criterion: str | None, repetition: int | None) -> list[Place]:
    """The results that a person means by a case. What is left unsaid must be plain."""
    run, scores, case_id = stored.run, stored.scores, nfc(case_id).strip()
    if case_id not in scores.rows:
        raise UserError(f'run {run.id} has no case "{case_id}". {nearest(case_id, scores.case_ids)}')
    row, names = scores.rows[case_id], criteria_named(stored, criterion)
    open_ones = [
        name for name in names if (scores.automatic_status[row, :, scores.criteria.index(name)] == PENDING).any()
    ]
    if len(names := open_ones or names) > 1:
        raise UserError(f"say which criterion of case {case_id} is meant: {', '.join(names)}.")
    if repetition is not None and not 1 <= repetition <= run.repetitions:
        raise UserError(f"run {run.id} has {count(run.repetitions, 'repetition')}, and so none numbered {repetition}.")
    if repetition is None and len(set(scores.evidence[row, :, scores.criteria.index(names[0])])) > 1:
        raise UserError(f"the repetitions of case {case_id} gave different outputs. Say which repetition is meant.")
    return [Place(case_id, at, names[0]) for at in ([repetition] if repetition else range(1, run.repetitions + 1))]
