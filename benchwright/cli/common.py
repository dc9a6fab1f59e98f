"""What the commands share. Each imports the rest inside its body, so that `--help` and small commands start quickly."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from benchwright.store.store import Store

config_argument = click.argument("config", type=click.Path(path_type=Path, readable=False))
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document and nothing else.")
summary_option = click.option(
    "--summary",
    "summaries",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write the outcome as Markdown for a pull request (.md), or as JUnit (.xml). Repeatable.",
)
set_option = click.option(
    "--set",
    "assignments",
    multiple=True,
    metavar="OPTION=VALUE",
    help="Change an option of the config, such as models.judge.concurrency=4. With no value, remove it.",
)


def print_json(document: Any) -> None:
    """Always UTF-8, whatever the locale."""
    click.echo(json.dumps(document, ensure_ascii=False, indent=2).encode(errors="replace"))


def say(message: str) -> None:
    """For what is not the command's result, and so stays off standard output."""
    click.echo(message, err=True)


def refuse_to_overwrite(path: Path, config: Any, folder: Path) -> None:
    """Any text in a config may be the path of a file that the pipeline reads."""
    from benchwright.errors import UserError
    from benchwright.text import texts_in

    if path.exists() and any(
        os.path.realpath(folder / text.replace("\0", "")) == str(path.resolve()) for text in texts_in(config)
    ):
        raise UserError(f"--to: the pipeline reads {path}, which would be lost. Name another file.")


def open_store(config: Path | None = None) -> "Store":
    from benchwright.store.store import Store
    from benchwright.workspace import Workspace

    return Store(Workspace.find(config))
