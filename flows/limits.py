"""Sharing a model's or an app's limits with the other runs on one Prefect server.

Each has two global limits there: one holds its slots, and the other counts the runs that want some. A run leases an
equal part of the slots, beside its requests and never for one, and keeps to the same part of the rates.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from prefect.client.orchestration import PrefectClient, get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitCreate, GlobalConcurrencyLimitUpdate
from prefect.client.schemas.responses import GlobalConcurrencyLimitResponse
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound

from benchwright.environment import poll_seconds
from benchwright.flows.artifacts import slug
from benchwright.flows.leases import LEASE_SECONDS, Lease, Leases
from benchwright.models.gateway import Gateway
from benchwright.models.share import Share
from benchwright.session import Session

BLOCKS = 2
"""Slots are leased in so many blocks, since a lease can only be given back whole."""
RENEW_SECONDS = LEASE_SECONDS / 4
FORGOTTEN = timedelta(seconds=2 * LEASE_SECONDS)
"""Slots that are taken and have not been heard of for so long belong to leases that a server's restart has lost."""
ANSWER_SECONDS = 10
_MANY_RUNS = 100_000


class SharedLimit:
    def __init__(self, share: Share, gateway: Gateway, client: PrefectClient, leases: Leases) -> None:
        self._share, self._gateway, self._client, self._leases = share, gateway, client, leases
        self._slots = f"benchwright-{slug(share.title)[:60]}-{share.key}"
        self._runs = f"{self._slots}-runs"
        self._place: Lease | None = None
        """Among the runs that want slots."""
        self._blocks: list[Lease] = []
        self._alone = False
        self._renewed = self._heard = time.monotonic()
        share.allow(0)

    async def keep(self, ended: asyncio.Event) -> None:
        while not ended.is_set():
            settled = False
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    settled = await self._balance()
                self._heard = time.monotonic()
            except Exception:
                self._go_on_without_server()
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), poll_seconds() / (1 if settled else 4))
        with suppress(Exception):  # They run out by themselves.
            async with asyncio.timeout(ANSWER_SECONDS):
                for lease in [*self._blocks, *filter(None, [self._place])]:
                    await self._leases.give_back(lease)

    @property
    def _held(self) -> int:
        return sum(block.slots for block in self._blocks)

    @property
    def _is_wanted(self) -> bool:
        return bool(self._share.in_flight) or time.monotonic() - self._share.last_wanted < max(1, poll_seconds())

    async def _balance(self) -> bool:
        """One step towards an equal part. Returns whether it is there."""
        await self._renew()
        if not self._place:
            if not self._is_wanted:
                return False
            await self._read(self._runs, _MANY_RUNS)
            self._place = await self._leases.take(self._runs, 1)
        runs = await self._read(self._runs, _MANY_RUNS)
        self._alone = runs.active_slots <= 1
        if self._alone and self._held == self._share.slots:
            self._share.allow(self._held)
            return True
        slots = await self._read(self._slots, self._share.slots)
        if slots.active_slots and runs.updated and slots.updated and runs.updated - slots.updated > FORGOTTEN:
            await self._update(self._slots, active_slots=0)
            await self._update(self._runs, active_slots=1)
            return False
        # Where configs differ, the lowest limit holds for as long as its run is there.
        if slots.limit > self._share.slots or (self._alone and slots.limit < self._share.slots):
            await self._update(self._slots, limit=self._share.slots)
            slots.limit = self._share.slots
        part = max(1, slots.limit // max(1, runs.active_slots)) if self._alone or self._is_wanted else 0
        if self._held > part:
            await self._shrink(part)
        else:
            await self._grow(min(part, self._held + slots.limit - slots.active_slots), -(-slots.limit // BLOCKS))
        if not part and not self._blocks and self._place:
            await self._leases.give_back(self._place)
            self._place = None
        return self._held == part

    async def _grow(self, part: int, block: int) -> None:
        while self._held < part and (lease := await self._leases.take(self._slots, min(block, part - self._held))):
            self._blocks.append(lease)
        self._share.allow(self._held)

    async def _shrink(self, part: int) -> None:
        """A block goes back once the requests in flight fit into the others."""
        while self._held > part:
            self._share.allow(self._held - self._blocks[-1].slots)
            if self._share.in_flight > self._share.allowed:
                return
            await self._leases.give_back(self._blocks[-1])
            self._blocks.pop()

    async def _renew(self) -> None:
        if time.monotonic() - self._renewed < RENEW_SECONDS:
            return
        self._blocks = [block for block in self._blocks if await self._leases.renew(block)]
        self._share.allow(min(self._share.allowed, self._held))
        if self._place and not await self._leases.renew(self._place):
            self._place = None
        if self._blocks:
            with suppress(ObjectNotFound):
                await self._update(self._slots, denied_slots=0)  # A sign of life, which renewing leaves none of.
        self._renewed = time.monotonic()

    def _go_on_without_server(self) -> None:
        """No other run can get slots meanwhile, so what is held stays good."""
        if not self._held and self._is_wanted and time.monotonic() - self._heard > LEASE_SECONDS:
            self._gateway.stop(f"The Prefect server does not answer, and it holds the limits of {self._share.title}.")

    async def _read(self, name: str, first_limit: int) -> GlobalConcurrencyLimitResponse:
        with suppress(ObjectNotFound):
            return await self._client.read_global_concurrency_limit_by_name(name)
        with suppress(ObjectAlreadyExists):
            await self._client.create_global_concurrency_limit(
                GlobalConcurrencyLimitCreate(name=name, limit=first_limit)
            )
        return await self._client.read_global_concurrency_limit_by_name(name)

    async def _update(self, name: str, **changes: int) -> None:
        await self._client.update_global_concurrency_limit(name, GlobalConcurrencyLimitUpdate.model_validate(changes))


@asynccontextmanager
async def sharing_limits(session: Session) -> AsyncIterator[None]:
    gateway, ended, keeping = session.setting.gateway, asyncio.Event(), list[asyncio.Task[None]]()
    async with get_client() as client:
        leases = Leases(client, session.store.workspace)

        def keep(share: Share) -> None:
            keeping.append(asyncio.create_task(SharedLimit(share, gateway, client, leases).keep(ended)))

        with suppress(Exception):  # They run out by themselves.
            await leases.give_back_those_of_the_dead()
        gateway.share_limits(keep)
        try:
            yield
        finally:
            ended.set()
            await asyncio.gather(*keeping)
            leases.close()
