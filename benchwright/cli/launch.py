"""Starting a flow from the command line."""

import asyncio
import os
import signal
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import click

from benchwright.analysis.outcome import Outcome
from benchwright.cli.common import refuse_to_overwrite, say
from benchwright.cli.progress import showing_progress
from benchwright.errors import UserError
from benchwright.evaluation.request import RunRequest
from benchwright.flows.connection import reporting_to_prefect
from benchwright.server.control import Server
from benchwright.session import Session, open_session


def launch(
    config: Path, assignments: Sequence[str], request: RunRequest | None, export_to: Path | None = None
) -> Outcome:
    """Without a request, only the benchmark is built."""

    async def main() -> Outcome:
        async with open_session(config, assignments) as session:
            await session.plan(request)
            if export_to:
                _export(session, export_to)
            with reporting_to_prefect(session.store.workspace) as server:
                await _run_flow(session, request, server)
            return session.outcome

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        raise click.Abort from None


def _export(session: Session, path: Path) -> None:
    refuse_to_overwrite(path, session.config.model_dump(mode="json", include={"ingest"}), Path())
    refuse_to_overwrite(path, session.loaded.written, session.setting.folder)
    session.benchmark.export(path)


async def _run_flow(session: Session, request: RunRequest | None, server: Server | None) -> None:
    if server and server.just_started:
        say("Starting this workspace's Prefect server. It ends after 15 idle minutes, or with `benchwright stop`.")
    from benchwright.flows import pipeline  # While the server starts.

    if server:
        server.wait_until_ready()
    password = f" (password in {os.path.relpath(server.home.password)})" if server else ""
    command = asyncio.current_task()
    assert command is not None

    def under_way(url: str) -> None:
        say(f"Prefect UI: {url}{password}")
        # As Ctrl-C does. The handler that Prefect has just set would raise in the middle of whatever is running.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, command.cancel)

    session.on_link = under_way
    name = f"{session.config.name} {datetime.now():%Y-%m-%d %H:%M:%S}".replace(" ", "-")
    try:
        with showing_progress(session):
            if request:
                state = await pipeline.pipeline.with_options(flow_run_name=name)(
                    session.loaded.path, request, return_state=True
                )
            else:
                state = await pipeline.build.with_options(flow_run_name=name)(session.loaded.path, return_state=True)
    except Exception as error:
        if session.outcome.url is None:
            where = server.url if server else "PREFECT_API_URL"
            cause = session.loaded.secrets.in_messages(str(error).splitlines()[0] if str(error) else repr(error))
            raise UserError(f"cannot start a flow run on the Prefect server at {where}: {cause}") from None
        if not session.concluded:
            raise
        session.outcome.warnings.append("The Prefect server went away. The results are stored all the same.")
    else:
        if not session.concluded:
            await state.aresult()
