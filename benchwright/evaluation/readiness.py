"""Making models, targets and criteria ready, and finding out why they cannot be."""

from benchwright.config.pipeline import Config, EvaluateOptions
from benchwright.errors import CaseFailed, Problem, UserError, collecting, suggest
from benchwright.models.chat import ChatModel
from benchwright.setting import Setting
from benchwright.targets.base import Question, ReadyTarget


def open_models(config: Config, names: set[str], setting: Setting, problems: list[Problem]) -> None:
    for name, options in config.models.items():
        if name not in names:
            continue
        with collecting(problems, "models", name):
            model = setting.models[name] = ChatModel(name, options, setting.gateway)
            setting.cleanup.push_async_callback(model.transport.close)
            if config.budget.usd is not None and model.transport.price is None:
                advice = "Give it as price: {input: 0.25, output: 2}, in US dollars for a million tokens."
                problems.append(Problem(f"budget.usd needs this model's price. {advice}", ("models", name, "price")))


async def prepare_targets(
    config: Config, evaluate: EvaluateOptions, names: list[str], setting: Setting, problems: list[Problem]
) -> dict[str, ReadyTarget]:
    """Checks the criteria too, against the benchmark and against what each target can give."""
    chosen = {name: target for name, target in evaluate.targets.items() if name in names}
    parts = [*chosen.values(), *evaluate.criteria.values()]
    open_models(config, {model for part in parts for model in part.models()}, setting, problems)
    ready = {}
    for name, target in chosen.items():
        with collecting(problems, "evaluate", "targets", name):
            ready[name] = await target.prepare(setting)
            _try_templates(ready[name], setting)

    for name, criterion in evaluate.criteria.items():
        found = criterion.problems(setting) if setting.benchmark is not None else []
        for output in map(criterion.output_names, criterion.reads_outputs):
            found += [
                Problem(
                    f'reads the output "{output[0]}", which the target {target_name} does not give. '
                    f"Add it to the target's outputs, or rebind it in `keys`. {suggest(output[0], gives, 'outputs')}"
                )
                for target_name, target in ready.items()
                if (gives := target.outputs) is not None and set(output).isdisjoint(gives)
            ]
        with collecting(problems, "evaluate", "criteria", name):
            raise UserError(*found)
    return ready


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
