"""From where a server can be reached."""

import socket
from contextlib import ExitStack
from dataclasses import dataclass

from benchwright.errors import UserError

LOOPBACK = "127.0.0.1"
_EVERYWHERE = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Reach:
    host: str = LOOPBACK
    names: tuple[str, ...] = ()
    """The host names that it answers to, besides `localhost` and IP addresses."""

    @property
    def all_names(self) -> tuple[str, ...]:
        return (*self.names, self.host)

    def url(self, port: int) -> str:
        name = next((name for name in self.all_names if name not in _EVERYWHERE), LOOPBACK)
        return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

    def listen(self, port: int | None, earlier_port: int = 0) -> list[socket.socket]:
        """Always on loopback too, for this machine's commands.

        With no port asked for, on the same as last time if it is free, so that links to earlier runs go on working.
        """
        failure = None
        for tried in [earlier_port, 0] if port is None else [port]:
            try:
                return self._listen(tried)
            except OSError as error:
                failure = error.strerror
        raise UserError(f"cannot listen on {self.host}{f', port {port}' if port else ''}: {failure}.")

    def _listen(self, port: int) -> list[socket.socket]:
        family, *_, (address, *_) = socket.getaddrinfo(self.host, port, type=socket.SOCK_STREAM)[0]
        with ExitStack() as opened:
            listeners = [opened.enter_context(socket.create_server((address, port), family=family, backlog=1024))]
            if address not in (LOOPBACK, "0.0.0.0"):
                listeners.append(socket.create_server((LOOPBACK, listeners[0].getsockname()[1]), backlog=1024))
            opened.pop_all()
        for listener in listeners:
            # asyncio leaves this off on a socket that it is handed, and a reply's body then waits 40 ms for an ACK.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listeners
