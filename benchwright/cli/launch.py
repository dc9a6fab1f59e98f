"""Starting a flow from the command line."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import click

from benchwright.cli.common import say
from benchwright.cli.watching import Terminal
from benchwright.errors import UserError
from benchwright.flows.connection import reporting_to_prefect
from benchwright.session import Session, open_session

T = TypeVar("T")


def with_session(config: Path, assignments: Sequence[str], work: Callable[[Session], Coroutine[Any, Any, T]]) -> T:
    async def main() -> T:
        async with open_session(config, assignments) as session:
            try:
                return await work(session)
            except UserError as error:
                raise session.loaded.locator.error(error.problems) from None

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise click.Abort from None


async def run_flow(session: Session, flow: str, *arguments: Any) -> None:
    """`flow` is one of flows/pipeline.py, by name: importing it takes a second, during which the server starts."""
    with reporting_to_prefect(session.store.workspace) as server:
        if server and server.just_started:
            say("Starting this workspace's Prefect server. It ends after 15 idle minutes, or with `benchwright stop`.")
        from prefect.exceptions import Abort

        from benchwright.flows import pipeline

        if server:
            server.wait_until_ready()
        session.onlooker = terminal = Terminal(
            f" (password in {os.path.relpath(server.home.password)})" if server else ""
        )
        name = f"{session.config.name} {datetime.now():%Y-%m-%d %H:%M:%S}".replace(" ", "-")
        try:
            named = getattr(pipeline, flow).with_options(flow_run_name=name)
            state = await named(session.loaded.path, *arguments, return_state=True)
            if not session.concluded:
                await state.aresult()
        except Abort:
            raise asyncio.CancelledError from None
        except UserError:
            raise
        except Exception as error:
            if not terminal.began:
                where = server.url if server else "PREFECT_API_URL"
                cause = str(error).splitlines()[0] if str(error) else repr(error)
                raise UserError(f"cannot start a flow run on the Prefect server at {where}: {cause}") from None
            if not session.concluded:
                raise
            session.outcome.warnings.append("The Prefect server went away. The results are stored all the same.")
        finally:
            terminal.close()
