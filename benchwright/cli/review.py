"""The commands by which people check results, and judges."""

from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from benchwright.cli.common import json_option, open_store, print_json, say
from benchwright.errors import Exit, Stopped, UserError

if TYPE_CHECKING:
    from benchwright.review.queue import Item, Place
    from benchwright.session import Session
    from benchwright.store.store import Store
    from benchwright.store.stored_run import StoredRun

T = TypeVar("T")

_FILE = click.Path(path_type=Path)
config_option = click.option("--config", type=_FILE, metavar="FILE", help="The run's config, if it has moved.")


@click.command()
@click.argument("run")
@click.option("--case", metavar="ID", help="Label this case.")
@click.option("--criterion", metavar="NAME", help="Only this criterion.")
@click.option("--repetition", type=int, metavar="N", help="Which of the case's repetitions.")
@click.option("--label", type=click.Choice(["good", "bad", "none"], False), help="`none` takes a label back.")
@click.option("--score", metavar="0..1", help="Override the score, in place of --label.")
@click.option("--note", default="", help="Why.")
@click.option("--make-reference", is_flag=True, help="Make this Good answer the case's reference, as an edit.")
@click.option("--to", type=_FILE, metavar="FILE", help="Write what awaits review as a sheet to fill in.")
@click.option("--from", "sheet", type=_FILE, metavar="FILE", help="Take in the labels of a sheet.")
@click.option(
    "--sample", type=click.IntRange(min=1), metavar="N", help="Draw N judged cases at random, to be labelled."
)
@click.option("--seed", type=int, default=0, show_default=True, help="Of --sample.")
@click.option("--labels-from", metavar="KEY", help="Answer from this key of the cases.")
@click.option("--suggest", metavar="MODEL", help="Have one of the config's models suggest labels. It sets none.")
@click.option("--by", metavar="NAME", help="The reviewer. By default, the user's login.")
@config_option
@json_option
def review(run: str, as_json: bool, by: str | None, config: Path | None, **asked: Any) -> None:
    """Label results Good or Bad: one at a time at the terminal, by flags, or through a sheet."""
    from benchwright.cli.reviewer import print_state, state, walk
    from benchwright.provenance import current_user
    from benchwright.review import labelling, queue, sheet

    _check_combination(asked)
    stored, by, criterion = (store := open_store()).open(run), by or current_user(), asked["criterion"]
    labelling.require_finished(stored)

    def adopt(item: "Item") -> None:
        _make_reference(_config_of(stored, store, config), item)

    given, places, suggestions = 0, None, {}
    if asked["labels_from"]:  # A wrong key must be found before a sample is drawn.
        labelling.from_key(stored, [queue.Place(stored.scores.case_ids[0], 1, "")], asked["labels_from"])
    if asked["sample"]:
        places = queue.draw(store, stored, asked["sample"], asked["seed"], criterion)
    if asked["case"] is not None:
        places = queue.places_of(stored, asked["case"], criterion, asked["repetition"])
    places = queue.awaiting(stored, criterion) if places is None else places
    if asked["suggest"]:
        suggestions = _suggest(_config_of(stored, store, config), asked["suggest"], stored, places)

    if asked["label"] or asked["score"]:
        score = None if asked["label"] == "none" else labelling.read_score(asked["label"] or asked["score"])
        if asked["make_reference"]:
            adopt(next(queue.items(stored, places)))
        given = labelling.give(store, stored, (labelling.Verdict(one, score, asked["note"]) for one in places), by)
    elif asked["sheet"]:
        given = labelling.give(store, stored, sheet.read_sheet(asked["sheet"], stored, criterion), by)
    elif asked["labels_from"]:
        given = labelling.give(store, stored, labelling.from_key(stored, places, asked["labels_from"]), by)
    elif asked["to"]:
        sheet.write_sheet(asked["to"], stored, places, suggestions)
        say(f"Wrote {asked['to']}. Fill in its label column, and take it in with --from.")
    elif not as_json:
        places = places if asked["case"] is not None else queue.awaiting(stored, criterion)
        given = walk(store, stored, places, suggestions, by, adopt)

    now = state(store, stored, given, suggestions, whole=as_json)
    print_json(now.model_dump(mode="json")) if as_json else print_state(now)
    if given and not now.awaiting:
        from benchwright.flows.connection import renew_artifacts_if_up

        renew_artifacts_if_up(store)


@click.command()
@click.argument("run")
@click.option(
    "--baseline", metavar="RUN", help="For the findings on changes. By default, the one it was compared with."
)
@click.option("--model", metavar="NAME", help="The second judge. By default, each rubric's own.")
@click.option(
    "--sample",
    type=click.IntRange(min=0),
    default=200,
    show_default=True,
    metavar="N",
    help="The most reasons of each rubric that the second judge reads. With 0, no model is called.",
)
@config_option
@json_option
def audit(run: str, baseline: str | None, model: str | None, sample: int, config: Path | None, as_json: bool) -> Exit:
    """Check a run's judges and rubrics themselves."""
    from benchwright.analysis.outcome import recall_outcome, weigh_stored_runs
    from benchwright.evaluation.rehearsal import examples_of, missed_examples
    from benchwright.report.reviewing import print_audit
    from benchwright.report.screen import Screen
    from benchwright.review.audit import audit, check_reasons

    stored = (store := open_store()).open(run)
    outcome = weigh_stored_runs(store.open(baseline), stored, store) if baseline else recall_outcome(stored, store)
    found = audit(stored, outcome.comparisons)
    rubrics = {name: one.rubric for name, one in stored.run.definitions.items() if one.rubric and sample}

    async def ask(session: "Session") -> None:
        judges = [model or rubric.model for rubric in rubrics.values()]
        session.open_models(judges + [rubric.model for _, rubric, _, _ in examples_of(session.criteria)])
        found.usage = session.setting.gateway.usage
        try:
            found.findings += await missed_examples(session.criteria, session.setting)
            for (name, rubric), judge in zip(rubrics.items(), judges, strict=True):
                await check_reasons(found, stored, name, rubric, session.setting.model(judge), sample)
        except* Stopped as stopped:
            found.unfinished = str(stopped.exceptions[0])
        found.unfinished = found.unfinished and session.setting.secrets.in_messages(found.unfinished)[:1000]

    if rubrics:
        _with_models(_config_of(stored, store, config, ", or call no model with --sample 0"), ask)
    print_json(found.model_dump(mode="json")) if as_json else print_audit(Screen(), found)
    return Exit.INCOMPLETE if found.unfinished else Exit.DONE


def _check_combination(asked: dict[str, Any]) -> None:
    ways = {"--label": "label", "--score": "score", "--to": "to", "--from": "sheet", "--labels-from": "labels_from"}
    if len(chosen := [flag for flag, name in ways.items() if asked[name]]) > 1:
        raise click.UsageError(f"{' and '.join(chosen)} do not go together.")
    labelling = asked["label"] or asked["score"]
    if asked["case"] is None and (labelling or asked["repetition"]):
        raise click.UsageError("--label, --score and --repetition need --case.")
    if asked["score"] is not None and not asked["score"].strip():
        raise click.UsageError("--score is blank. `--label none` takes a label back.")
    if asked["note"] and not labelling:
        raise click.UsageError("--note needs --label or --score.")
    if asked["make_reference"] and asked["label"] != "good":
        raise click.UsageError("--make-reference needs --label good.")
    if asked["sample"] and (asked["case"] is not None or asked["sheet"]):
        raise click.UsageError("--sample draws the cases itself, so it takes neither --case nor --from.")


def _config_of(stored: "StoredRun", store: "Store", config: Path | None, otherwise: str = "") -> Path:
    if not (path := config or store.workspace.project / stored.run.config_file).is_file():
        raise UserError(f"this needs the run's config, and there is no file {path}. Name it with --config{otherwise}.")
    return path


def _with_models(config: Path, work: "Callable[[Session], Coroutine[Any, Any, T]]") -> T:
    from benchwright.cli.launch import with_session

    async def kept(session: "Session") -> T:
        try:
            return await work(session)
        finally:
            if "journal" in vars(session):
                session.journal.commit()

    return with_session(config, (), kept)


def _suggest(config: Path, model: str, stored: "StoredRun", places: "list[Place]") -> "dict[Place, str]":
    from benchwright.review.suggesting import suggest_labels

    async def ask(session: "Session") -> "dict[Place, str]":
        session.open_models([model])
        return await suggest_labels(stored, places, session.setting.model(model), session.setting.secrets.in_messages)

    return _with_models(config, ask)


def _make_reference(config: Path, item: "Item") -> None:
    from benchwright.cli.launch import with_session
    from benchwright.report.changes import print_changes
    from benchwright.report.screen import Screen
    from benchwright.review.references import make_reference

    async def edit(session: "Session") -> None:
        print_changes(Screen(stderr=True), make_reference(session, item))

    with_session(config, (), edit)


COMMANDS = (review, audit)
