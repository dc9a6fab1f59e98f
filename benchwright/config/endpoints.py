"""Options for what is called over the network: the `models` and `budget` sections, and HTTP targets' limits."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from benchwright.config.options import Json, Options


def _http_url(url: str) -> str:
    try:
        parts = urlsplit(url := url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("not a web address. Write it as in http://127.0.0.1:8000/v1.")
    return url


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError(f'"{name}" cannot be the name of a header.')
    return name


def _header_value(value: str) -> str:
    if not (value := value.strip()).isprintable():
        raise ValueError("holds a line break or a control character, which a header cannot carry.")
    return value


HttpUrl = Annotated[str, AfterValidator(_http_url)]
HeaderValue = Annotated[str, AfterValidator(_header_value)]


class Endpoint(Options):
    """How a server is called. None of this changes what it answers, so all of it may change before `--resume`."""

    concurrency: Annotated[int, Field(ge=1, le=4096)] = 8
    """The most requests in flight."""
    requests_per_minute: PositiveFloat | None = None
    """Requests are spread evenly over the minute."""
    timeout: PositiveFloat = 120
    """Seconds that one request may take."""
    retries: NonNegativeInt = 3
    """Further tries after a server error, a lost connection or a time-out. Throttling uses up none."""


class Headers(Options):
    headers: dict[Annotated[str, AfterValidator(_header_name)], HeaderValue] = Field(default_factory=dict)
    """Sent with every request."""


class Price(Options):
    input: NonNegativeFloat
    """US dollars for a million prompt tokens."""
    output: NonNegativeFloat
    """US dollars for a million completion tokens."""

    def of(self, prompt_tokens: float, completion_tokens: float) -> float:
        return (prompt_tokens * self.input + completion_tokens * self.output) / 1e6


class ModelOptions(Endpoint, Headers):
    model: Annotated[str, Field(min_length=1)]
    """A LiteLLM model name, or with `base_url` the name that the server knows."""
    base_url: HttpUrl | None = None
    """An OpenAI-compatible server, such as http://127.0.0.1:8000/v1."""
    api_key: HeaderValue | None = None
    """Write it as ${VARIABLE}. Without `base_url`, LiteLLM also reads the provider's usual variable."""
    tokens_per_minute: PositiveInt | None = None
    params: dict[str, Json] = Field(default_factory=dict)
    """Sent with every request, such as `max_tokens`. Nothing else is."""
    price: Price | None = None
    """Needed for `budget.usd` where LiteLLM does not know the price."""

    @field_validator("params")
    @classmethod
    def _leave_the_call_to_us(cls, params: dict[str, Json]) -> dict[str, Json]:
        if ours := sorted(params.keys() & {"model", "messages", "stream", "timeout", "num_retries", "max_retries"}):
            raise ValueError(f"cannot hold {', '.join(ours)}, which Benchwright sets itself.")
        return params

    @property
    def identity(self) -> Any:
        """What decides the model's answers, wherever it is served."""
        elsewhere = ("api_base", "key", "token", "secret", "credentials", "password")
        return [self.model, {name: value for name, value in self.params.items() if not name.endswith(elsewhere)}]


class BudgetOptions(Options):
    usd: NonNegativeFloat | None = None
    """The most that one command may spend on models."""
    calls: NonNegativeInt | None = None
    """The most requests that one command may send to models and HTTP targets, retries included."""

    def less(self, calls: int, usd: float) -> "BudgetOptions":
        return BudgetOptions(calls=self.calls and max(0, self.calls - calls), usd=self.usd and max(0, self.usd - usd))
