"""One criterion on one output, as a run would score it but without the second that a command takes."""

import asyncio
import unicodedata
from contextlib import AsyncExitStack
from pathlib import Path
from types import SimpleNamespace

from benchwright.benchmark.case import Case
from benchwright.config.plugins import registered
from benchwright.evaluation.attempts import Examiner
from benchwright.results import Attempt


def criterion(type, **options):
    return registered("benchwright.criteria")[type].load().model_validate({"type": type} | options)


def results(it, rows, folder=Path(), trace=()):
    """Each row is the outputs and the case's references."""

    async def score():
        async with AsyncExitStack() as cleanup:
            setting = SimpleNamespace(folder=folder, project=folder, cleanup=cleanup)
            await it.prepare(setting)
            attempts = [Attempt(Case("c", "c", {}, keys, {}), 1, outputs, trace=list(trace)) for outputs, keys in rows]
            for attempt in attempts:
                await Examiner(None, {"it": it}, setting).complete(attempt, "0" * 32, lambda: None)
            return [attempt.results["it"] for attempt in attempts]

    found = asyncio.run(score())
    assert all(one.reason for one in found)
    return found


def result(it, outputs, **keys):
    return results(it, [(outputs, keys)])[0]


def answered(it, response, expected, **keys):
    return result(it, {"response": response}, expected_response=expected, **keys)


def outcome(result):
    """The score, or else the status. An error must be one that the criterion meant."""
    assert not (result.status == "error" and result.reason.split(":")[0].endswith("Error")), result.reason
    return result.status if result.score is None else round(result.score, 4)


def decomposed(text):
    return unicodedata.normalize("NFD", text)
