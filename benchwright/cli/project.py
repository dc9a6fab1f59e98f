"""The commands on a project as a whole."""

import shlex
from pathlib import Path

import click

from benchwright.cli.common import json_option, print_json
from benchwright.text import harmless


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default=".")
@click.option(
    "--from",
    "source",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Write a first config for this file instead.",
)
@click.option("--sheet", metavar="NAME", help="The sheet of that file, where several fit.")
@click.option("--header-row", type=click.IntRange(min=1), metavar="N", help="Its row of column names, counted from 1.")
@json_option
def init(folder: Path, source: Path | None, sheet: str | None, header_row: int | None, as_json: bool) -> None:
    """Write a working example project. No file is overwritten."""
    from benchwright.config.starter import write_first_config, write_quickstart

    if not source and (sheet or header_row):
        raise click.UsageError("--sheet and --header-row go with --from FILE.")
    config, written, notes = (
        write_first_config(folder, source, sheet, header_row) if source else write_quickstart(folder)
    )
    if as_json:
        print_json({"config": str(config), "files": list(map(str, written)), "notes": notes})
        return
    click.echo("".join(f"Wrote {file}\n" for file in written) or "The example is there already.\n")
    for note in notes:
        click.echo(harmless(note))
    moving = f"cd {shlex.quote(str(folder))} && " if folder.resolve() != Path.cwd() else ""
    click.echo(
        f"Next: {moving}benchwright {'check' if source else 'run'} {shlex.quote(str(config.relative_to(folder)))}"
    )


@click.command()
@json_option
def schema(as_json: bool) -> None:
    """Print the config's JSON Schema for editors, with the installed plugins' options."""
    from benchwright.config.schema import config_schema

    print_json(config_schema())


@click.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop the workspace's Prefect server now, and `serve` if it is up."""
    from benchwright.server.control import stop_server
    from benchwright.server.serving import stop_serving
    from benchwright.workspace import Workspace

    workspace = Workspace.find()
    stopped = stop_serving(workspace) | stop_server(workspace)
    if as_json:
        print_json({"stopped": stopped})
    else:
        click.echo(
            "The Prefect server has stopped." if stopped else f"No Prefect server is running in {workspace.path}."
        )


COMMANDS = (init, schema, stop)
