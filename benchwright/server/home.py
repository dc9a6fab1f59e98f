"""The server's folder in the workspace."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def starting(self) -> Path:
        """Locked by whoever is starting or stopping the server."""
        return self.path / "starting.lock"

    @property
    def alive(self) -> Path:
        """Locked by the server for as long as it lives."""
        return self.path / "alive.lock"

    @property
    def in_use(self) -> Path:
        """Shared by the commands that report to it. It does not retire while any does."""
        return self.path / "in-use.lock"

    @property
    def password(self) -> Path:
        return self.path / "password"

    @property
    def log(self) -> Path:
        return self.path / "server.log"

    def read_password(self) -> str:
        if not self.password.exists():
            self.password.touch(mode=0o600)
        if not (password := self.password.read_text().strip()):
            self.password.write_text((password := secrets.token_urlsafe(18)) + "\n")
        return password

    def read_address(self) -> tuple[int, int]:
        """The process id and the port of the last server, or zeros."""
        try:
            address = json.loads((self.path / "address.json").read_text())
        except (OSError, ValueError):
            return 0, 0
        return address["pid"], address["port"]

    def write_address(self, pid: int, port: int) -> None:
        (self.path / "address.json").write_text(json.dumps({"pid": pid, "port": port}))
