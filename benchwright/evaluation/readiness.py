"""Making targets and criteria ready, and finding out why they cannot be."""

from benchwright.config.pipeline import EvaluateOptions
from benchwright.criteria.base import Criterion
from benchwright.errors import CaseFailed, Problem, UserError, collecting, suggest
from benchwright.setting import Setting
from benchwright.targets.base import Question, ReadyTarget


async def prepare_parts(
    evaluate: EvaluateOptions, names: list[str], setting: Setting, problems: list[Problem]
) -> dict[str, ReadyTarget]:
    """The named targets, and every criterion."""
    chosen = {name: target for name, target in evaluate.targets.items() if name in names}
    parts = [*chosen.values(), *evaluate.criteria.values()]
    setting.models.open([model for part in parts for model in part.models()], problems)
    ready = {}
    for name, target in chosen.items():
        with collecting(problems, "evaluate", "targets", name):
            ready[name] = await target.prepare(setting)
            _try_templates(ready[name], setting)
    for name, criterion in evaluate.criteria.items():
        with collecting(problems, "evaluate", "criteria", name):
            await criterion.prepare(setting)
    return ready


def check_criteria(
    evaluate: EvaluateOptions,
    ready: dict[str, ReadyTarget],
    setting: Setting,
    problems: list[Problem],
    *,
    keys_known: bool,
) -> None:
    for name, criterion in evaluate.criteria.items():
        with collecting(problems, "evaluate", "criteria", name):
            check_criterion(criterion, ready, setting, keys_known=keys_known)


def check_criterion(criterion: Criterion, ready: dict[str, ReadyTarget], setting: Setting, *, keys_known: bool) -> None:
    """Against the benchmark, and against what each target can give."""
    found = criterion.problems(setting) if keys_known else []
    for output in criterion.required_outputs():
        found += [
            Problem(
                f'reads the output "{output[0]}", which the target {target_name} does not give. '
                f"Add it to the target's outputs, or rebind it in `keys`. {suggest(output[0], gives, 'outputs')}"
            )
            for target_name, target in ready.items()
            if (gives := target.outputs) is not None and set(output).isdisjoint(gives)
        ]
    raise UserError(*found)


def _try_templates(target: ReadyTarget, setting: Setting) -> None:
    """A template that fails on some cases is their error. One that fails on all the first is the config's."""
    if target.plan is None or setting.benchmark is None:
        return
    failure = None
    for case in setting.benchmark.cases(0, 100):
        try:
            target.plan(Question(case.id, 1, case.inputs))
            return
        except CaseFailed as error:
            failure = error
    if failure:
        raise UserError(str(failure))
