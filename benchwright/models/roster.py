"""A config's models. One is opened only when it will be called, so a build from the lock file needs no key."""

from collections.abc import Collection
from contextlib import AsyncExitStack

from benchwright.config.endpoints import BudgetOptions, ModelOptions
from benchwright.errors import Problem, UserError, collecting
from benchwright.models.chat import ChatModel
from benchwright.models.gateway import Gateway


class Roster:
    def __init__(
        self, options: dict[str, ModelOptions], budget: BudgetOptions, gateway: Gateway, cleanup: AsyncExitStack
    ) -> None:
        self._options, self._budget, self._gateway, self._cleanup = options, budget, gateway, cleanup
        self.opened: dict[str, ChatModel] = {}
        self.wanted: set[str] = set()
        self.unusable: set[str] = set()
        """Those that lack a variable."""

    def options(self, name: str) -> ModelOptions:
        if name not in self._options:
            raise UserError()  # What is wrong with the model has been reported under `models`.
        return self._options[name]

    def open(self, names: Collection[str], problems: list[Problem]) -> None:
        new, self.wanted = set(names) - self.wanted - self.unusable, self.wanted | set(names)
        for name in (name for name in self._options if name in new):
            with collecting(problems, "models", name):
                model = self.opened[name] = ChatModel(name, self._options[name], self._gateway)
                self._cleanup.push_async_callback(model.transport.close)
                if self._budget.usd is not None and model.transport.price is None:
                    advice = "Give it as price: {input: 0.25, output: 2}, in US dollars for a million tokens."
                    raise UserError(Problem(f"budget.usd needs this model's price. {advice}", ("price",)))
