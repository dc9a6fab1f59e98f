"""A config's session, in a process that serves many."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from benchwright.config.load import load_config, read_config
from benchwright.config.rewriting import write_config
from benchwright.errors import UserError
from benchwright.locks import locked_folder
from benchwright.session import Session

T = TypeVar("T")

_ONE_AT_A_TIME = threading.RLock()
"""Great Expectations has one context to a process."""


def ask(config: Path, work: Callable[[Session], Awaitable[T]], text: str | None = None) -> T:
    """For a thread without an event loop. `text` stands in for the config's own."""

    async def main() -> T:
        async with AsyncExitStack() as cleanup:
            session = Session(load_config(config, text=text), cleanup)
            try:
                if session.loaded.problems:
                    raise UserError(*session.loaded.problems)
                return await work(session)
            except UserError as error:
                raise session.loaded.locator.error(error.problems) from None

    return asyncio.run(main())


def build_with(config: Path, work: Callable[[Session], T], text: str | None = None) -> T:
    """For work that walks a build."""

    async def at_once(session: Session) -> T:
        with _ONE_AT_A_TIME:
            done = work(session)
        session.store.builds.save_validations()
        return done

    return ask(config, at_once, text)


@contextmanager
def changing(config: Path) -> Iterator[None]:
    """Held while a config or its edits are read, changed and written, as `benchwright edit` holds it."""
    with _ONE_AT_A_TIME, locked_folder(config.parent):
        yield


def text_of(config: Path) -> str:
    return read_config(config).replace("\r\n", "\n")


def amend(config: Path, text: str) -> None:
    """Writes the config anew, unless `benchwright build` would then refuse it. Only while `changing`."""

    def check(session: Session) -> None:
        if loose := session.builder.survey.loose_edits:
            raise UserError(*loose)

    build_with(config, check, text)
    write_config(config, text)
