"""A judge's suggestion for a result that awaits a person. It is shown, and never stored as a label."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel

from benchwright.criteria.judged import PROMPTS, read_prompt, to_judge
from benchwright.errors import CaseFailed
from benchwright.models.calls import Trace
from benchwright.models.chat import ChatModel
from benchwright.models.structured import not_blank
from benchwright.redaction import Mask
from benchwright.review.queue import Item, Place, items
from benchwright.store.stored_run import StoredRun
from benchwright.text import clip


class Suggestion(BaseModel):
    reason: Annotated[str, AfterValidator(not_blank)]
    label: Literal["good", "bad", "unsure"]


async def suggest_labels(stored: StoredRun, places: Sequence[Place], model: ChatModel, hide: Mask) -> dict[Place, str]:
    """None for a result that was drawn at random, where a second opinion would sway the one that is wanted."""

    async def ask(item: Item) -> tuple[Place, str]:
        case = item.attempt.case
        material = {
            "request": case.inputs,
            "reference": case.references,
            "output": stored.run.to_review(item.place.criterion, item.attempt.outputs),
            "finding": item.result.reason,  # Without the rows, which the cache would keep past their time.
        }
        try:
            found = await model.ask(
                to_judge(read_prompt(PROMPTS / "suggestion.txt"), material), Suggestion, Trace(""), 1
            )
            return item.place, hide(f"{found.label}: {found.reason}")
        except CaseFailed as failure:
            return item.place, clip(hide(f"No suggestion. {failure}"), 300)

    async with asyncio.TaskGroup() as group:
        asked = [group.create_task(ask(item)) for item in items(stored, places) if not item.blind]
    return dict(task.result() for task in asked)
