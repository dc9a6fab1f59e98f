"""The person who reviews at a terminal, and what they are told afterwards."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import click
from pydantic import BaseModel

from benchwright.analysis.calibration import Calibration, calibrations
from benchwright.analysis.comparison import Comparison
from benchwright.analysis.gates import GateResult
from benchwright.analysis.outcome import Outcome, recall_outcome
from benchwright.cli.common import say
from benchwright.errors import UserError
from benchwright.report.reviewing import print_calibration, print_item
from benchwright.report.screen import Screen
from benchwright.report.terminal import print_run
from benchwright.report.verdicts import print_verdicts
from benchwright.review.labelling import Verdict, give, read_score, settle
from benchwright.review.queue import Item, Place, awaiting, items
from benchwright.store.run import Run
from benchwright.store.store import Store
from benchwright.store.stored_run import StoredRun
from benchwright.text import count, harmless

_PROMPT = "[g]ood, [b]ad, a score, good as the new [r]eference, [s]kip or [q]uit, then any note: "


class State(BaseModel):
    labelled: int
    awaiting: list[dict[str, Any]]
    run: Run
    people: dict[str, Calibration]
    comparisons: list[Comparison]
    gates: list[GateResult]


def walk(
    store: Store,
    stored: StoredRun,
    places: list[Place],
    suggestions: Mapping[Place, str],
    by: str,
    adopt: Callable[[Item], None],
) -> int:
    """Each answer is stored at once. Returns how many there were."""
    screen, given = Screen(), 0
    for number, item in enumerate(items(stored, places), 1):
        print_item(screen, stored.run, item, f"{number} of {len(places):,}. ", suggestions.get(item.place))
        while True:
            click.echo(_PROMPT, nl=False)
            word, _, note = (line := sys.stdin.readline()).strip().partition(" ")
            if not sys.stdin.isatty() or not line:
                click.echo()
            if not line or (word := word.lower()) in ("q", "quit"):
                return given
            if word in ("s", "skip"):
                break
            try:
                if (score := read_score("good" if word == "r" else word)) is not None:
                    if word == "r":
                        adopt(item)
                    given += give(store, stored, [Verdict(item.place, score, note)], by)
                    break
            except UserError as error:
                say(harmless(str(error)))
    return given


def state(store: Store, stored: StoredRun, labelled: int, suggestions: Mapping[Place, str], *, whole: bool) -> State:
    """Unless it is wanted `whole`, the comparison and the gates wait for the last label."""
    run, left = settle(store, stored), awaiting(stored)
    outcome = recall_outcome(stored, store) if whole or not left else Outcome(benchmark=run.benchmark)
    return State(
        labelled=labelled,
        awaiting=[place._asdict() | {"suggestion": suggestions.get(place)} for place in left],
        run=run,
        people=calibrations(stored),
        comparisons=outcome.comparisons,
        gates=outcome.gates,
    )


def print_state(now: State) -> None:
    screen = Screen()
    screen.line(f"\nRecorded {count(now.labelled, 'label')}. Left to review: {len(now.awaiting):,}.\n")
    print_run(screen, now.run, [])
    for name, found in now.people.items():
        print_calibration(screen, name, found)
    if not now.awaiting:
        outcome = Outcome(benchmark=now.run.benchmark, comparisons=now.comparisons, gates=now.gates)
        print_verdicts(screen, outcome, with_cases=False)
