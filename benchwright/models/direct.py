"""An OpenAI-compatible server, spoken to directly: LiteLLM would cost twenty times the CPU for each call."""

import json
from typing import Any
from urllib.parse import urlsplit

from benchwright.config.endpoints import ModelOptions
from benchwright.models.calls import Reply
from benchwright.models.failures import model_failure
from benchwright.models.transport import Messages, read_completion
from benchwright.models.web import WebClient


class DirectTransport:
    provider = "openai"

    def __init__(self, options: ModelOptions, base_url: str) -> None:
        parts = urlsplit(base_url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.address = parts._replace(path=path).geturl()
        self.price = options.price
        self._body = {"model": options.model, **options.params}
        key = {"Authorization": f"Bearer {options.api_key}"} if options.api_key else {}
        self._web = WebClient(self.address, key | options.headers, model_failure)

    async def send(self, messages: Messages, params: dict[str, Any]) -> Reply:
        text = await self._web.request("POST", self.address, self._body | params | {"messages": messages})
        try:
            completion = json.loads(text)
        except ValueError:
            completion = text
        return read_completion(completion, self.price)

    async def close(self) -> None:
        await self._web.close()
