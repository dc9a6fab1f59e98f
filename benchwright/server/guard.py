"""Who may speak to the servers that Benchwright opens."""

import base64
import hmac
import ipaddress
import time
from collections.abc import Awaitable, Callable, Collection, MutableMapping
from typing import Any
from urllib.parse import urlsplit

Message = MutableMapping[str, Any]
Send = Callable[[Message], Awaitable[None]]


class Guard:
    """Refuses other sites' pages, and names that were made to point here. CORS alone only hides the reply.

    With a `password` it asks for that too, by HTTP Basic under any user name, which the app finds in `scope["user"]`.
    A POST to the path `signed` passes unchecked: the app checks its signature.
    """

    def __init__(
        self,
        app: Callable[..., Awaitable[None]],
        names: Collection[str] = (),
        password: str | None = None,
        signed: str | None = None,
    ) -> None:
        self._app, self._password, self._signed = app, password, signed
        self._names = {"localhost", *(name.lower() for name in names)}
        self.last_used = time.monotonic()

    async def __call__(self, scope: Message, receive: Any, send: Send) -> None:
        if scope["type"] != "lifespan" and (scope.get("method"), scope["path"]) != ("POST", self._signed):
            headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
            if not self._is_own_name(headers.get("host", "")):
                return await _refuse(scope, send, 403, "This server does not go by that name. See `serve --name`.")
            if _is_from_elsewhere(headers, scope.get("method")):
                return await _refuse(scope, send, 403, "This server answers only its own pages.")
            if self._password is not None:
                user, given = _login(headers.get("authorization", ""))
                if not hmac.compare_digest(given, self._password.encode()):
                    return await _refuse(scope, send, 401, "Give your name, and the workspace's password.")
                scope["user"] = user
            self.last_used = time.monotonic()
        return await self._app(scope, receive, send)

    def _is_own_name(self, host: str) -> bool:
        """On any port, for a tunnel's sake. An IP address cannot be made to point elsewhere."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


def _is_from_elsewhere(headers: dict[str, str], method: str | None) -> bool:
    """Another site may link here. It may not send a form, or embed a page, with the login that the browser keeps."""
    if "origin" in headers:
        return headers["origin"] not in (f"http://{headers['host']}", f"https://{headers['host']}")
    followed_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link


def _login(authorization: str) -> tuple[str, bytes]:
    scheme, _, encoded = authorization.partition(" ")
    try:
        login = base64.b64decode(encoded) if scheme.lower() == "basic" else b""
    except ValueError:
        login = b""
    user, colon, password = login.partition(b":")
    return (user.decode(errors="replace"), password) if colon else ("", login)  # Prefect's clients send no name.


async def _refuse(scope: Message, send: Send, status: int, reason: str) -> None:
    if scope["type"] == "websocket":
        return await send({"type": "websocket.close"})
    headers = [(b"content-type", b"text/plain")]
    if status == 401:
        headers.append((b"www-authenticate", b'Basic realm="Benchwright", charset="UTF-8"'))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    return await send({"type": "http.response.body", "body": reason.encode()})
