"""Where a command's results are among the pages of `serve`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from benchwright.analysis.outcome import Outcome


def page_links(outcome: "Outcome") -> list[tuple[str, str]]:
    """Each with its label. None unless `serve` is up."""
    if not outcome.pages:
        return []
    baselines, links = {comparison.candidate: comparison.baseline for comparison in outcome.comparisons}, []
    for run in outcome.runs:
        address = f"{outcome.pages}/runs/{run.id}"
        if run.id in baselines:
            links.append((f"Comparison of {run.target}", f"{address}/comparison?baseline={baselines[run.id]}"))
        else:
            links.append((f"Results of {run.target}", address))
        if run.status == "needs_review":
            links.append((f"Review of {run.target}", f"{address}/review"))
    return links
