"""Named providers and their prices, through LiteLLM."""

import logging
import os
from contextlib import suppress
from copy import deepcopy
from typing import Any

import litellm

from benchwright.config.endpoints import ModelOptions, Price
from benchwright.errors import Problem, UserError
from benchwright.models.calls import Reply
from benchwright.models.failures import Blame, RequestFailed, model_failure
from benchwright.models.transport import Messages, read_completion

litellm.suppress_debug_info = True
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)


class LiteLLMTransport:
    def __init__(self, options: ModelOptions) -> None:
        try:
            provider = litellm.get_llm_provider(options.model, options.params.get("custom_llm_provider"))[1]
        except Exception:
            unknown = (
                f'LiteLLM knows no provider for "{options.model}". Write provider/model, as in openai/gpt-5-mini, '
                "or give the base_url of an OpenAI-compatible server."
            )
            raise UserError(Problem(unknown, ("model",))) from None
        self._arguments: dict[str, Any] = {
            "model": options.model,
            "api_key": options.api_key,
            "extra_headers": options.headers or None,
            **options.params,
            # The gateway retries and keeps the time. LiteLLM's retries would stack on those of the providers' SDKs.
            "num_retries": 0,
            "max_retries": 0,
            "timeout": options.timeout + 5,
        }
        _require_key(options.model, self._arguments)
        self.address = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(provider.split("_")[0].upper()) and name.endswith(("_API_BASE", "_BASE_URL"))
        }
        self.provider: str = provider
        self._own_price = options.price
        self.price = options.price or _listed_price(options.model, provider)

    async def send(self, messages: Messages, params: dict[str, Any]) -> Reply:
        # LiteLLM rewrites messages and schemas in place for some providers.
        arguments = self._arguments | deepcopy(params | {"messages": messages})
        try:
            response = await litellm.acompletion(**arguments)
        except Exception as error:
            raise _failure(error) from None
        reply = read_completion(response.model_dump(warnings=False), self.price)
        if not self._own_price:
            # This figure knows about cached prompts and price tiers.
            reply.usd = response._hidden_params.get("response_cost") or reply.usd
        return reply

    async def close(self) -> None:
        await litellm.close_litellm_async_clients()


def _require_key(model: str, arguments: dict[str, Any]) -> None:
    """Only a lone API key is insisted on: cloud providers also find credentials outside the environment."""
    missing = litellm.validate_environment(model, api_key=arguments["api_key"])["missing_keys"]
    if len(missing) == 1 and missing[0].endswith("_API_KEY") and "api_base" not in arguments:
        raise UserError(f"the environment variable {missing[0]} is not set. Set it, or give this model an api_key.")


def _listed_price(model: str, provider: str) -> Price | None:
    name = model.removeprefix(f"{provider}/")
    for listed in (f"{provider}/{name}", name):
        with suppress(KeyError):
            entry = litellm.model_cost[listed]
            return Price(input=entry["input_cost_per_token"] * 1e6, output=entry["output_cost_per_token"] * 1e6)
    return None


def _failure(error: Exception) -> RequestFailed:
    if isinstance(error, litellm.ContextWindowExceededError | litellm.ContentPolicyViolationError):
        return RequestFailed(str(error), Blame.CASE)
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", None) or {}
    detail = f"{error} {getattr(error, 'body', None) or ''}"
    return model_failure(getattr(error, "status_code", None) or 500, detail, headers)
