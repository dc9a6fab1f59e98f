"""Whoever is watching a command. By default, nobody is."""

from typing import Protocol

from benchwright.store.builds import Draft


class Progressing(Protocol):
    label: str
    total: int

    @property
    def done(self) -> int: ...


class Onlooker:
    def flow_began(self, url: str | None) -> None:
        """`url` is the flow run's address in the Prefect UI."""

    def say(self, message: str) -> None:
        pass

    def follow(self, work: Progressing) -> None:
        pass

    async def approver(self, step: str, draft: Draft) -> str | None:
        """Shows the sample, and gives the name of who approves it, if someone does."""
        return None
