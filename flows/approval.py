"""Waiting for a person to approve a sample. In the Prefect UI, the form is behind the run's menu, under Resume."""

from prefect.flow_runs import apause_flow_run
from prefect.input import RunInput
from prefect.runtime import deployment
from pydantic import Field

from benchwright.session import Session
from benchwright.store.builds import Draft
from benchwright.text import digest

WAIT_SECONDS = 7 * 24 * 3600
"""Prefect's own hour would not last over a weekend."""


class Decision(RunInput):
    approve: bool = Field(
        default=False, title="Approve", description="Left off, the sample is rejected and the run ends."
    )
    name: str = Field(default="", title="Your name", description="It is kept with the approval.")


async def approver(step: str, draft: Draft, session: Session) -> str | None:
    if not deployment.id:
        return await session.onlooker.approver(step, draft)
    question = f"Is draft {draft.number} of **{step}** good for all cases? Its sample is among this run's artifacts."
    decision = await apause_flow_run(
        wait_for_input=Decision.with_initial_data(description=question),
        timeout=WAIT_SECONDS,
        poll_interval=2,
        key=f"approval-{digest([step, draft.fingerprint])}",
    )
    return (decision.name.strip() or "someone in the Prefect UI") if decision and decision.approve else None
