"""`pairwise` is a run of its own, whose outputs are the two sides' and whose one criterion is the judge."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime

from benchwright.analysis.pairing import PAIRWISE
from benchwright.criteria.pairwise import Pairwise
from benchwright.evaluation.plan import Job, definition_of, new_id
from benchwright.results import Attempt
from benchwright.setting import Setting
from benchwright.store.run import Run
from benchwright.store.stored_run import StoredRun
from benchwright.text import as_text


class Pairs:
    """The cases that both runs have, unchanged."""

    def __init__(self, baseline: StoredRun, candidate: StoredRun, output: str) -> None:
        self.run, self._baseline, self._candidate, self._output = candidate.run, baseline, candidate, output

    def automatic(self) -> Iterator[Attempt]:
        with closing(sqlite3.connect("")) as earlier:  # On disk, so that memory does not grow with the outputs.
            earlier.execute("CREATE TABLE outputs (place PRIMARY KEY, text)")
            rows = ((_place(attempt), self._text(attempt)) for attempt in self._baseline.automatic())
            earlier.executemany("INSERT INTO outputs VALUES (?, ?)", rows)
            for attempt in self._candidate.automatic():
                if found := earlier.execute("SELECT text FROM outputs WHERE place = ?", [_place(attempt)]).fetchone():
                    sides = {"baseline": found[0], "candidate": self._text(attempt)}
                    yield Attempt(attempt.case, attempt.repetition, None if None in sides.values() else sides)

    def _text(self, attempt: Attempt) -> str | None:
        return as_text(attempt.outputs[self._output]) if self._output in (attempt.outputs or ()) else None  # type: ignore[index]


def duel_run(baseline: Run, candidate: Run, judge: Pairwise, setting: Setting) -> Run:
    update = {
        "id": new_id(),
        "status": "running",
        "repetitions": min(baseline.repetitions, candidate.repetitions),
        "started_at": datetime.now(UTC),
        "outputs_from": candidate.id,
        "stands_in": True,
        "definitions": {PAIRWISE: definition_of(judge, setting)},
        "criteria": {},
        "baseline": baseline.id,
    }
    anew = dict.fromkeys(("finished_at", "gates", "stopped", "overall", "pairwise", "baseline_file"))
    return candidate.model_copy(update=update | anew)


def duel(baseline: StoredRun, candidate: StoredRun, judge: Pairwise, setting: Setting) -> Job:
    run = duel_run(baseline.run, candidate.run, judge, setting)
    return Job(run, None, Pairs(baseline, candidate, judge.compares), criteria={PAIRWISE: judge})


def _place(attempt: Attempt) -> str:
    return f"{attempt.case.fingerprint} {attempt.repetition} {attempt.case.id}"
