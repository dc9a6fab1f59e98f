"""The caps on what one command may spend."""

import asyncio

from benchwright.config.endpoints import BudgetOptions
from benchwright.errors import Stopped


class Budget:
    """A request's likely cost is set aside before it leaves, so that requests in flight cannot overrun a cap."""

    def __init__(self, caps: BudgetOptions) -> None:
        self._caps = caps
        self._calls = self._open_calls = 0
        self._usd = self._open_usd = 0.0
        self._settled = asyncio.Event()

    async def reserve(self, usd: float, *, alone: bool) -> float:
        """Returns what was set aside. A request whose cost is a blind guess goes `alone`: it takes all the rest."""
        while reached := self._cap_in_the_way(usd):
            if not self._open_calls:
                if not self._calls:
                    guess = f", which may cost ${usd:.4f} (max_tokens bounds that)" if "$" in reached else ""
                    raise Stopped(f"The budget of {reached} does not cover the first call{guess}. Raise it.")
                raise Stopped(f"The budget of {reached} is used up. Raise it, or resume to spend as much again.")
            self._settled.clear()
            await self._settled.wait()
        if alone and self._caps.usd is not None:
            usd = self._caps.usd - self._usd - self._open_usd
        self._open_calls += 1
        self._open_usd += usd
        return usd

    def settle(self, reserved: float, calls: int, usd: float) -> None:
        self._open_calls -= 1
        self._open_usd = self._open_usd - reserved if self._open_calls else 0
        self.charge(calls, usd)
        self._settled.set()

    def charge(self, calls: int, usd: float) -> None:
        self._calls += calls
        self._usd += usd

    @property
    def spent_usd(self) -> float:
        """With what is set aside for the requests in flight."""
        return self._usd + self._open_usd

    @property
    def left(self) -> BudgetOptions:
        return self._caps.less(self._calls, self._usd)

    def _cap_in_the_way(self, usd: float) -> str | None:
        if self._caps.calls is not None and self._calls + self._open_calls >= self._caps.calls:
            return f"{self._caps.calls:,} calls (budget.calls)"
        if self._caps.usd is not None and usd and self._usd + self._open_usd + usd > self._caps.usd:
            return f"${self._caps.usd:g} (budget.usd)"
        return None
