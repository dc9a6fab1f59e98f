"""Judging a rubric's own examples, to learn before a run whether the judge reads it as its author does."""

import asyncio

from benchwright.analysis.findings import Finding
from benchwright.benchmark.case import Case
from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.rubric import Example, Rubric
from benchwright.errors import CaseFailed, Stopped
from benchwright.models.calls import Trace
from benchwright.setting import Setting
from benchwright.text import clip


def examples_of(criteria: dict[str, Criterion]) -> list[tuple[str, Rubric, int, Example]]:
    rubrics = {name: criterion for name, criterion in criteria.items() if isinstance(criterion, Rubric)}
    return [(name, rubric, *example) for name, rubric in rubrics.items() for example in enumerate(rubric.examples, 1)]


def case_of(rubric: Rubric, example: Example) -> Case:
    return Case(
        "example", "example", {rubric.keys.get("query", "query"): example.query} if example.query else {}, {}, {}
    )


async def missed_examples(criteria: dict[str, Criterion], setting: Setting) -> list[Finding]:
    """Raises Stopped if one cannot be judged."""
    asked = (_judge(*example, setting) for example in examples_of(criteria))
    found = await asyncio.gather(*asked, return_exceptions=True)
    for failure in (failure for failure in found if isinstance(failure, BaseException)):
        if isinstance(failure, CaseFailed | Stopped):
            raise Stopped(
                setting.secrets.in_messages(f"A rubric's example could not be judged. {clip(str(failure), 700)}")
            )
        raise failure
    return [finding for finding in found if isinstance(finding, Finding)]


async def _judge(name: str, rubric: Rubric, number: int, example: Example, setting: Setting) -> Finding | None:
    outputs = {rubric.output_names("response")[0]: example.response}
    result = await rubric.score(Subject(case_of(rubric, example), outputs, 1, Trace(name), setting))
    if result.label == f"{example.level:g}":
        return None
    return Finding(
        kind="example_missed",
        criteria=[name],
        message=f"{name} gives its example {number} the level {result.label}, not {example.level:g}. "
        f"The judge's reason: {clip(result.reason, 500)}",
        advice="Reword the levels until the judge agrees, or try a stronger judge.",
    )
