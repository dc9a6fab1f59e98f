"""What the two ways of reaching a chat model have in common."""

from typing import Any, Protocol

from benchwright.config.endpoints import Price
from benchwright.models.calls import Reply
from benchwright.models.failures import Blame, RequestFailed
from benchwright.text import as_text

Messages = list[dict[str, Any]]


class Transport(Protocol):
    """Sends one request, once. It raises RequestFailed and nothing else."""

    address: Any
    """Where requests go. It is part of the cache key."""
    provider: str
    price: Price | None

    async def send(self, messages: Messages, params: dict[str, Any]) -> Reply:
        """`params`, such as `tools`, are in OpenAI's format, and win over the model's own."""

    async def close(self) -> None: ...


def read_completion(completion: Any, price: Price | None) -> Reply:
    """Reads the OpenAI chat completion format."""
    try:
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        message = choice["message"]
        content = message.get("content") or message.get("refusal") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        tokens = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        return Reply(
            content,
            str(completion.get("model") or ""),
            message.get("tool_calls") or None,
            choice.get("finish_reason"),
            *tokens,
            usd=price.of(*tokens) if price and any(tokens) else None,
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        garbled = f"The reply is not a chat completion: {as_text(completion)}"
        raise RequestFailed(garbled, Blame.UNCLEAR, passing=True) from None
