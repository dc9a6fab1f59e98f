"""Giving labels."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from unicodedata import normalize

from benchwright.analysis.summary import with_summary
from benchwright.errors import UserError, suggest
from benchwright.review.queue import Place, items
from benchwright.store.labels import Label, Reviews, evidence_of
from benchwright.store.run import Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.text import as_text, clip, nfc, number_in

_GOOD = ("good", "true", "yes", "pass", "correct", "ok", "o", "y", "g", "양호", "정답", "맞음", "통과", *"○◯⭕✓✔")
_BAD = ("bad", "false", "no", "fail", "incorrect", "wrong", "x", "n", "b", "불량", "오답", "틀림", "실패", *"×✕✗✘❌")
_WORDS = dict.fromkeys(_GOOD, 1.0) | dict.fromkeys(_BAD, 0.0)


@dataclass
class Verdict:
    place: Place
    score: float | None
    """1 is Good and 0 is Bad. None takes a label back."""
    note: str = ""


def read_score(cell: object) -> float | None:
    """None for a blank."""
    if not (text := normalize("NFKC", as_text(cell)).strip().rstrip(".\ufe0f").casefold()):
        return None
    if (score := _WORDS.get(text, number_in(text.replace(",", ".")))) is not None and 0 <= score <= 1:
        return score
    raise UserError(f'"{clip(text, 40)}" is neither good, bad, nor a score from 0 to 1.')


def require_finished(stored: StoredRun) -> None:
    if not stored.run.finished_at:
        raise UserError(f"run {stored.run.id} has not come to its end. Wait for it, or finish it with --resume.")


def give(store: Store, stored: StoredRun, verdicts: Iterable[Verdict], by: str) -> int:
    """All or none. Returns how many were news. Call `settle` after the last."""
    require_finished(stored)
    run, scores, labels = stored.run, stored.scores, []
    for verdict in verdicts:
        case_id, repetition, name = verdict.place
        at = scores.rows[case_id], repetition - 1, scores.criteria.index(name)
        earlier, note = scores.labels.get(at), nfc(verdict.note).strip()
        if (verdict.score, note) != ((earlier.score, note and earlier.note) if earlier else (None, "")):
            labels.append(
                Label(
                    id=secrets.token_hex(8),
                    case=scores.fingerprints[at[0]],
                    criterion=run.definitions[name].fingerprint,
                    evidence=evidence_of(run, repetition, scores.evidence[at].decode()),
                    case_id=case_id,
                    score=verdict.score,
                    note=note,
                    by=by,
                    at=datetime.now(UTC),
                )
            )
    if labels:
        store.take_in(stored)
        store.labels.add(run.id, Reviews(labels=labels))
        stored.learn(store.labels.of(run))
    return len(labels)


def settle(store: Store, stored: StoredRun) -> Run:
    """Sums the run up as its labels stand, and stores that."""
    stored.run = with_summary(stored)
    if not stored.file:
        store.save(stored.run)
    return stored.run


def from_key(stored: StoredRun, places: list[Place], key: str) -> list[Verdict]:
    """Labels that people gave beforehand, and that the cases hold."""
    verdicts = []
    for item in items(stored, places):
        values = item.attempt.case.values | (item.attempt.outputs or {})
        if nfc(key) not in values:
            raise UserError(f'--labels-from: no key is named "{key}". {suggest(key, values, "keys")}')
        try:
            if (score := read_score(values[nfc(key)])) is not None:
                verdicts.append(Verdict(item.place, score, f"From the key {key}."))
        except UserError as error:
            raise UserError(f"{key} of case {item.place.case_id}: {error}") from None
    return verdicts
