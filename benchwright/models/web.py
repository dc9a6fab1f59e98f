"""Plain HTTP, for OpenAI-compatible servers and HTTP targets."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from benchwright.errors import UserError
from benchwright.models.failures import Blame, RequestFailed
from benchwright.text import to_json

MAX_REPLY_BYTES = 32 * 2**20
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class WebClient:
    def __init__(
        self, url: str, headers: Mapping[str, str], failure: Callable[[int, str, Mapping[str, str]], RequestFailed]
    ) -> None:
        if urlsplit(url).username and "authorization" in map(str.lower, headers):
            raise UserError("has a login in its address, and a key or an Authorization header too. Keep one.")
        self._failure = failure
        self._session = aiohttp.ClientSession(
            headers=headers,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # Each case is a new conversation.
            timeout=aiohttp.ClientTimeout(),  # The gateway keeps the time.
            proxy=_proxy(url),  # trust_env would look this up again, in a thread, for every request.
            json_serialize=to_json,
        )

    async def close(self) -> None:
        await self._session.close()

    async def request(self, method: str, url: str, body: Any) -> str:
        async with self.open(method, url, body) as response:
            return await read_text(response)

    @asynccontextmanager
    async def open(
        self, method: str, url: str, body: Any, headers: Mapping[str, str] | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A successful response, whose body has yet to be read. `headers` win over the client's own."""
        try:
            async with self._session.request(
                method, url, json=body, headers=headers, allow_redirects=False
            ) as response:
                if response.status >= 300:
                    content = b"".join([chunk async for chunk in read_chunks(response)])
                    raise self._failure(response.status, content.decode(errors="replace"), response.headers)
                yield response
        except aiohttp.ClientError as error:
            raise RequestFailed(f"The connection failed: {error}", Blame.UNCLEAR, passing=True) from None


async def read_chunks(response: aiohttp.ClientResponse) -> AsyncGenerator[bytes]:
    size = 0
    async for chunk in response.content.iter_any():
        if (size := size + len(chunk)) > MAX_REPLY_BYTES:
            raise RequestFailed(f"The reply is larger than {MAX_REPLY_BYTES // 2**20} MB.", Blame.CASE)
        yield chunk


async def read_text(response: aiohttp.ClientResponse) -> str:
    content = b"".join([chunk async for chunk in read_chunks(response)])
    try:
        return content.decode(response.charset or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise RequestFailed(f"The reply is not text in the encoding that it declares: {error}", Blame.CASE) from None


def _proxy(url: str) -> str | None:
    parts = urlsplit(url)
    if parts.hostname in LOOPBACK or proxy_bypass(parts.hostname or ""):
        return None
    return getproxies().get(parts.scheme)
