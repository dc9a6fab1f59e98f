"""The commands that run a project as a service."""

import os
from pathlib import Path
from typing import Any

import click

from benchwright.cli.common import json_option, print_json, say
from benchwright.text import harmless

_FOLDER = click.Path(path_type=Path, exists=True, file_okay=False, resolve_path=True)
_PORT = click.IntRange(0, 65535)


@click.command()
@click.argument("folder", metavar="[DIR]", type=_FOLDER, default=".")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Listen here too, and not only on loopback.")
@click.option("--port", type=_PORT, metavar="N", help="The pages' port. By default, last time's or a free one.")
@click.option("--prefect-port", type=_PORT, metavar="N", help="The same for the workspace's Prefect server.")
@click.option("--name", "names", multiple=True, metavar="HOST", help="A host name to answer to. Repeatable.")
@click.option("--pool", metavar="NAME", help="Leave the runs to this Prefect work pool.")
@click.option("--at-once", type=click.IntRange(min=1), default=4, metavar="N", help="Most runs at once without a pool.")
@click.option(
    "--repository", metavar="URL", envvar="BENCHWRIGHT_REPOSITORY", help="Evaluate pushes to this repository."
)
@click.option(
    "--branch", "branches", multiple=True, metavar="PATTERN", help="Only to these. By default, the current one."
)
@json_option
def serve(folder: Path, host: str, names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Keep the Prefect UI and the pages up, with a deployment for each config."""
    import asyncio

    from benchwright.flows.connection import hand_down, reporting_to_prefect
    from benchwright.pushes.git import REPOSITORY, ask_git, is_remote
    from benchwright.server.control import release_server
    from benchwright.server.reach import Reach
    from benchwright.server.serving import serving
    from benchwright.service.settings import Settings
    from benchwright.workspace import Workspace

    if repository := options["repository"]:
        is_url = is_remote(repository) or "://" in repository
        os.environ[REPOSITORY] = options["repository"] = repository if is_url else str(Path(repository).resolve())
        options["branches"] = options["branches"] or (ask_git(folder, "branch", "--show-current") or "main",)
    elif options["branches"]:
        raise click.UsageError("--branch goes with --repository.")
    settings = Settings(folder, Reach(host, names), **options)
    workspace = Workspace.enter(folder)

    def ready(addresses: dict[str, Any]) -> None:
        if as_json:
            return print_json(addresses)
        click.echo(f"Pages:      {addresses['pages']}")
        click.echo(f"Prefect UI: {addresses['prefect']}")
        click.echo(f"Password:   in {addresses['password_file']}")
        if hook := addresses["webhook"]:
            click.echo(f"Webhook:    {hook['url']} for {', '.join(hook['branches'])} (secret in {hook['secret_file']})")
        return say("Ctrl-C or `benchwright stop` ends it.")

    with serving(workspace, settings.reach, settings.port) as (url, listeners):
        own_server = not os.environ.get("PREFECT_API_URL")
        try:
            with reporting_to_prefect(workspace, settings.reach, settings.prefect_port) as server:
                hand_down()
                from benchwright.service.running import Service

                if server:
                    server.wait_until_ready()
                service = Service(workspace, settings, server, lambda message: say(harmless(message)))
                asyncio.run(service.run(url, listeners, ready))
        finally:
            if own_server:
                release_server(workspace)


@click.command()
@click.argument("folder", metavar="[DIR]", type=_FOLDER, default=".")
@click.option(
    "--since", required=True, metavar="REF", help="A branch or commit. Changes count from where HEAD left it."
)
@json_option
def affected(folder: Path, since: str, as_json: bool) -> None:
    """List the configs that the commits since REF affect, one to a line."""
    from benchwright.pushes.affected import affected_configs
    from benchwright.pushes.git import changed_files

    configs = [os.path.relpath(config) for config in affected_configs(folder, changed_files(folder, f"{since}...HEAD"))]
    if as_json:
        print_json({"configs": configs})
    else:
        click.echo("".join(f"{config}\n" for config in configs), nl=False)


COMMANDS = (serve, affected)
