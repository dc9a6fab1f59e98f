"""Slots of Prefect's global limits, held for as long as this process renews them."""

import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.exceptions import PrefectHTTPStatusError

from benchwright.locks import lock, try_lock
from benchwright.workspace import Workspace

LEASE_SECONDS = 60
"""The shortest that Prefect grants. Its server looks for those that have run out every 15 s."""
_TAKEN, _GONE, _TOO_MANY = 423, 410, 422


@dataclass(frozen=True)
class Lease:
    id: UUID
    slots: int


class Leases:
    """Each is noted in the workspace, so that the next command there need not wait for those of a killed one."""

    def __init__(self, client: PrefectClient, workspace: Workspace) -> None:
        self._client, self._workspace = client, workspace
        self._held: set[Lease] = set()

    async def take(self, limit: str, slots: int) -> Lease | None:
        """None if that many are not free."""
        try:
            reply = await self._client.increment_concurrency_slots_with_lease(
                [limit], slots, "concurrency", LEASE_SECONDS
            )
        except PrefectHTTPStatusError as error:
            if error.response.status_code in (_TAKEN, _TOO_MANY):
                return None
            raise
        self._held.add(lease := Lease(UUID(reply.json()["lease_id"]), slots))
        self._write_note()
        return lease

    async def renew(self, lease: Lease) -> bool:
        """Whether it was still there."""
        try:
            await self._client.renew_concurrency_lease(lease.id, LEASE_SECONDS)
        except PrefectHTTPStatusError as error:
            if error.response.status_code != _GONE:
                raise
            self._held.discard(lease)
        return lease in self._held

    async def give_back(self, lease: Lease) -> None:
        await self._client.release_concurrency_slots_with_lease(lease.id)
        self._held.discard(lease)
        self._write_note()

    async def give_back_those_of_the_dead(self) -> None:
        for note in self._notes():
            with suppress(FileNotFoundError):
                if unowned := try_lock(note):
                    with unowned:
                        for lease in note.read_text().split():
                            await self._client.release_concurrency_slots_with_lease(UUID(lease))
                        note.unlink()

    def close(self) -> None:
        if note := vars(self).pop("_note", None):
            if not self._held:
                Path(note.name).with_suffix(".held").unlink(missing_ok=True)
            note.close()

    def _notes(self) -> Iterator[Path]:
        return (self._workspace.path / "leases").glob("*.held")

    @cached_property
    def _note(self) -> IO[bytes]:
        """It is locked before it gets the name under which others look for it."""
        note = lock(path := self._workspace.folder("leases") / secrets.token_hex(8))
        path.rename(path.with_suffix(".held"))
        return note

    def _write_note(self) -> None:
        self._note.truncate(0)
        self._note.write(" ".join(str(lease.id) for lease in self._held).encode())
        self._note.flush()
