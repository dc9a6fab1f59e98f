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
@json_option
def serve(folder: Path, host: str, names: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Keep the Prefect UI and the pages up, with a deployment for each config."""
    import asyncio

    from benchwright.flows.connection import hand_down, reporting_to_prefect
    from benchwright.server.control import release_server
    from benchwright.server.reach import Reach
    from benchwright.server.serving import serving
    from benchwright.service.settings import Settings
    from benchwright.workspace import Workspace

    settings = Settings(folder, Reach(host, names), **options)
    workspace = Workspace.enter(folder)

    def ready(addresses: dict[str, Any]) -> None:
        if as_json:
            return print_json(addresses)
        click.echo(f"Pages:      {addresses['pages']}")
        click.echo(f"Prefect UI: {addresses['prefect']}")
        click.echo(f"Password:   in {addresses['password_file']}")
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


COMMANDS = (serve,)
