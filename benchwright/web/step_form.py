"""Which fields a tool's form has, and what they hold at first."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from benchwright.authoring.standing import Standing
from benchwright.authoring.steps import tools
from benchwright.errors import UserError, suggest
from benchwright.tools.prompts import PromptTemplate, load_template


@dataclass
class StepForm:
    tool: str
    template: PromptTemplate
    options: dict[str, Any]
    """As the config has them, or as they are proposed."""
    fields: set[str] = field(default_factory=set)

    def listed(self, option: str) -> list[str]:
        value = self.options.get(option) or []
        return [value] if isinstance(value, str) else list(value)

    @property
    def bound(self) -> dict[str, str]:
        """The key that each of the prompt's names reads."""
        sources = self.options.get("sources")
        return sources if isinstance(sources, dict) else {name: name for name in self.listed("sources")}


def form_for(standing: Standing, tool: str, options: dict[str, Any]) -> StepForm:
    if tool not in (known := tools()):
        raise UserError(f'no tool is named "{tool}". {suggest(tool, known, "tools")}')
    name = options.get("template")
    template = load_template(name, standing.loaded.path.parent) if name else PromptTemplate(instruction="")
    return StepForm(tool, template, options, set(known[tool].model_fields))


def new_form(standing: Standing, tool: str, template: str) -> StepForm:
    form = form_for(standing, tool, {"template": template} if template else {})
    config, keys = standing.loaded.config, standing.table.keys
    stem, taken = template or tool, {step.name for _, step in config.steps}
    judges = {getattr(one, "model", None) for one in config.evaluate.criteria.values()} if config.evaluate else set()
    models = sorted(config.models, key=lambda name: (name in judges) != (tool == "validator"))
    first_input = next(iter(config.map.input))
    form.options |= {
        "name": next(name for at in count(1) if (name := f"{stem}_{at}".removesuffix("_1")) not in taken),
        "model": None if template == "typos" else next(iter(models), None),
        "sources": [name for name in form.template.sources_among(keys) if name in keys] or [first_input],
        "target": first_input if tool == "modifier" else template if template.startswith("expected_") else None,
        "columns": [first_input],
    }
    form.options |= {"per_case": 1} if form.template.per_case else {"rows": 30}
    return form
