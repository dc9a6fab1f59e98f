"""The commands that edit a benchmark, and that look at its versions."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from benchwright.cli.common import config_argument, json_option, open_store, print_json, set_option
from benchwright.errors import UserError, nearest, suggest

if TYPE_CHECKING:
    from benchwright.benchmark.editing import Editor
    from benchwright.session import Session


@click.command()
@config_argument
@click.argument("more", nargs=-1, metavar="")
@click.option("--set", "cells", type=(str, str, str), multiple=True, metavar="ID KEY VALUE", help="Set a cell.")
@click.option("--add", multiple=True, metavar="KEY=VALUE...", help="Add a case. case_id=ID names it.")
@click.option("--delete", multiple=True, metavar="ID", help="Delete a case.")
@click.option(
    "--from", "sheet", type=click.Path(path_type=Path), metavar="FILE", help="Take in an exported xlsx, edited."
)
@click.option("--drop", multiple=True, metavar="ID", help="Forget a case's edits, a deletion too.")
@click.option("--move", type=(str, str), multiple=True, metavar="ID NEW_ID", help="Give a case's edits to another.")
@click.option("--overwrite", is_flag=True, help="Let the sheet win over what has changed since its export.")
@click.option("--yes", "-y", is_flag=True, help="Delete without asking.")
@json_option
def edit(config: Path, sheet: Path | None, overwrite: bool, yes: bool, as_json: bool, **asked: Any) -> None:
    """Set cells, add cases and delete cases, in the edits file beside the config."""
    from benchwright.benchmark.records import write_records
    from benchwright.cli.launch import with_session
    from benchwright.locks import locked_folder
    from benchwright.report.changes import print_changes
    from benchwright.report.screen import Screen
    from benchwright.text import count

    if not sheet and not any(asked[name] for name in asked if name != "more"):
        raise click.UsageError("Say what to change, with --set, --add, --delete, --from, --drop or --move.")

    async def work(session: "Session") -> None:
        with locked_folder(config.parent):
            editor, file = session.builder.editor(), session.builder.recipe.edits_file
            recorded = editor.edits
            warnings = _take_sheet(sheet, session.config.name, editor, file.parent, overwrite) if sheet else []
            _take_options(editor, **asked)
            print_changes(screen := Screen(stderr=as_json), editor.changes)
            for warning in warnings:
                screen.line(f"Warning: {warning}", "yellow")
            if (deleted := sum(change.action == "delete" for change in editor.changes)) and not yes:
                _confirm(f"Delete {count(deleted, 'case')}?")
            if editor.changes or editor.edits != recorded:
                write_records(file, editor.edits)
        if as_json:
            print_json(
                {"changes": [change.model_dump() for change in editor.changes], "file": str(file), "warnings": warnings}
            )
        else:
            screen.line(
                f"Recorded {count(len(editor.changes), 'change')} in {file}." if editor.changes else "Nothing changed."
            )

    with_session(config, (), work)


def _take_sheet(sheet: Path, pipeline: str, editor: "Editor", folder: Path, overwrite: bool) -> list[str]:
    from benchwright.benchmark.intake import take_changes
    from benchwright.report.building import some

    reading = take_changes(sheet, pipeline, editor, folder)
    if reading.doubtful and not overwrite:
        raise UserError(
            f"{sheet.name} has none of the changes that were taken in from it before: {some(reading.doubtful)}. "
            "If it is another copy of the export, give it another file name. If they are to be undone, add --overwrite."
        )
    if reading.conflicts and not overwrite:
        raise UserError(
            f"changed both in {sheet.name} and, since its export, in the benchmark: {some(reading.conflicts)}. "
            "`benchwright origin CONFIG ID` shows the newer values. --overwrite lets the sheet win."
        )
    return reading.foreign + reading.notes


def _take_options(editor: "Editor", **asked: Any) -> None:
    for old_id, new_id in asked["move"]:
        editor.move(old_id, new_id)
    for case_id in asked["drop"]:
        editor.drop(case_id)
    pairs = [text.partition("=") for text in (*asked["add"], *asked["more"])]
    if pairs and not (asked["add"] and all(equals for _, equals, _ in pairs)):
        raise click.UsageError(
            "--add takes KEY=VALUE, and --set takes ID KEY VALUE. Put a value with spaces in quotes."
        )
    if len(cells := {key: value for key, _, value in pairs}) < len(pairs):
        raise click.UsageError("--add adds one case, so each key comes once.")
    if cells:
        editor.add(*editor.split_id(cells))
    for case_id, key, value in asked["cells"]:
        editor.set(case_id, key, value)
    for case_id in asked["delete"]:
        editor.delete(case_id)


def _confirm(question: str) -> None:
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline()
    if not (sys.stdin.isatty() and answer.endswith("\n")):
        click.echo(err=True)  # No echo of the answer has ended the question's line.
    if answer.strip().lower() not in ("y", "yes"):
        raise UserError("the deletion was not confirmed. --yes deletes without asking.")


@click.command()
@config_argument
@set_option
@json_option
def versions(config: Path, assignments: tuple[str, ...], as_json: bool) -> None:
    """List the versions of a benchmark that this workspace has built, newest first."""
    from benchwright.config.load import load_config
    from benchwright.report import building
    from benchwright.report.screen import Screen

    name = load_config(config, assignments).config.name
    entries = open_store(config).builds.versions(name)
    if as_json:
        print_json({"name": name, "versions": [entry.model_dump(mode="json") for entry in entries]})
    elif entries:
        Screen().table(building.versions(entries))
    else:
        Screen().line(f"{name} has not been built in this workspace.")


@click.command()
@click.argument("named", nargs=-1, required=True, metavar="[CONFIG] [OLD [NEW]]")
@json_option
def diff(named: tuple[str, ...], as_json: bool) -> None:
    """Show the cases and cells that changed between two versions.

    With CONFIG, NEW is by default its last version, and OLD the one before that.
    """
    from benchwright.benchmark.diff import diff as difference
    from benchwright.config.load import load_config
    from benchwright.report.changes import print_diff
    from benchwright.report.screen import Screen

    is_config = len(named) == 3 or Path(named[0]).is_file() or named[0].lower().endswith((".yaml", ".yml"))
    config, wanted = (Path(named[0]), list(named[1:])) if is_config else (None, list(named))
    if len(wanted) > 2 or (not config and len(wanted) < 2):
        raise click.UsageError("Give two versions, or a config and up to two versions.")
    builds = open_store(config).builds
    if config and (lacking := 2 - len(wanted)):
        wanted += [entry.version for entry in builds.versions(load_config(config).config.name, lacking)][::-1]
        if len(wanted) < 2:
            raise UserError("this workspace has built fewer than two versions of that benchmark.")
    found = difference(*map(builds.open_version, wanted))
    print_json(found.model_dump(mode="json")) if as_json else print_diff(Screen(), found)


@click.command()
@config_argument
@click.argument("case_id", metavar="ID")
@click.argument("key", required=False)
@click.option("--version", metavar="VERSION", help="In this stored version, and not as the files stand.")
@set_option
@json_option
def origin(
    config: Path, case_id: str, key: str | None, version: str | None, assignments: tuple[str, ...], as_json: bool
) -> None:
    """Show where a case's cells came from: a file and row, a step, draft and model, or who edited them."""
    from benchwright.benchmark.origin import in_words
    from benchwright.cli.launch import with_session
    from benchwright.report.screen import Screen
    from benchwright.text import as_text, nfc

    async def work(session: "Session") -> dict[str, Any]:
        if session.loaded.problems:
            raise UserError(*session.loaded.problems)
        benchmark = session.store.builds.open_version(version) if version else session.builder.as_it_stands.benchmark
        if nfc(case_id) not in benchmark.ids:
            left_out = [] if version else session.builder.as_it_stands.report.left_out
            why = next((f"It was left out: {case.why}" for case in left_out if case.case_id == nfc(case_id)), None)
            raise UserError(f'there is no case "{case_id}". {why or nearest(case_id, benchmark.ids)}')
        if key and key not in benchmark.keys:
            raise UserError(f'no key is named "{key}". {suggest(key, benchmark.keys, "keys")}')
        at, origins = benchmark.ids.index(nfc(case_id)), benchmark.origins()
        values = benchmark.cases(at, at + 1)[0].values
        return {
            name: {"value": values[name], "origin": origins(at, name)} for name in ([key] if key else benchmark.keys)
        }

    cells = with_session(config, assignments, work)
    if as_json:
        return print_json({"case_id": case_id, "cells": cells})
    rows = [
        {"Key": name, "Value": as_text(cell["value"]), "From": in_words(cell["origin"])} for name, cell in cells.items()
    ]
    return Screen().table(rows)


COMMANDS = (edit, versions, diff, origin)
