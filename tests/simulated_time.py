"""The real gateway against a throttling server, on a clock that jumps ahead whenever everything waits."""

import asyncio
import random
from collections import deque
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest.mock import patch

from benchwright.config.endpoints import BudgetOptions, Endpoint
from benchwright.models.calls import Reply, Trace
from benchwright.models.failures import Blame, Throttled
from benchwright.models.gateway import Gateway, Request
from benchwright.models.line import Line
from benchwright.redaction import Mask


class JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__()
        self.now, self._selector.select = 0.0, self._jump

    def time(self):
        return self.now

    def _jump(self, seconds):
        self.now += seconds + 1e-5
        return []


def bucket(rate, size):
    state = {"tokens": size, "at": 0}

    def admits(now):
        state["tokens"], state["at"] = min(size, state["tokens"] + (now - state["at"]) * rate), now
        state["tokens"] -= (admitted := state["tokens"] >= 1)
        return admitted

    return admits


def window(rate, *, sliding):
    admitted = deque()

    def admits(now):
        while admitted and admitted[0] < (now - 1 if sliding else now // 1):
            admitted.popleft()
        return len(admitted) < rate and not admitted.append(now)

    return admits


@dataclass
class Seen:
    accepted: list = field(default_factory=list)
    refused: list = field(default_factory=list)

    @property
    def rate(self):
        return len(self.accepted) / self.accepted[-1]

    @property
    def refused_share(self):
        return len(self.refused) / (len(self.refused) + len(self.accepted))


def simulate(admits, *, cases, models=1, retry_after=None, slots=64, seconds=0.05, seed=1):
    """Each case calls each model in turn, and the models share the server."""
    seen, loop, draw = Seen(), JumpingLoop(), random.Random(seed)

    async def send():
        await asyncio.sleep(draw.uniform(0.001, 0.004))
        if not admits(loop.now):
            seen.refused.append(loop.now)
            raise Throttled("Too many requests.", Blame.UNCLEAR, passing=True, wait=retry_after)
        seen.accepted.append(loop.now)
        await asyncio.sleep(seconds)
        return Reply("")

    async def run():
        gateway, options, waiting = (
            Gateway(BudgetOptions(), Mask({})),
            Endpoint(concurrency=slots // models),
            iter(range(cases)),
        )
        lines = [Line("model", options, gateway.share_of("model", n, options.concurrency)) for n in range(models)]

        async def work():
            for _ in waiting:
                for line in lines:
                    await gateway.call(line, Request(send, None), Trace("target"))

        await asyncio.gather(*(work() for _ in range(2 * slots)))

    with (
        patch.multiple(
            "benchwright.models.gateway", time=SimpleNamespace(time=loop.time, monotonic=loop.time), random=draw
        ),
        asyncio.Runner(loop_factory=lambda: loop) as runner,
    ):
        runner.run(run())
    return seen
