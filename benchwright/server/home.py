"""The server's folder in the workspace."""

import json
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path

from benchwright.server.reach import Reach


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
    def serving(self) -> Path:
        """Locked by `serve` for as long as it is up."""
        return self.path / "serving.lock"

    @property
    def webhook_secret(self) -> Path:
        return self.path / "webhook-secret"

    @property
    def password(self) -> Path:
        return self.path / "password"

    @property
    def log(self) -> Path:
        return self.path / "server.log"

    def read_password(self) -> str:
        return read_secret(self.password)

    def read_address(self) -> tuple[int, int]:
        """The process id and the port of the last server, or zeros."""
        try:
            address = json.loads((self.path / "address.json").read_text())
        except (OSError, ValueError):
            return 0, 0
        return address["pid"], address["port"]

    def write_address(self, pid: int, port: int) -> None:
        (self.path / "address.json").write_text(json.dumps({"pid": pid, "port": port}))

    def read_reach(self) -> Reach:
        """That of the last server."""
        try:
            reach = json.loads((self.path / "reach.json").read_text())
        except (OSError, ValueError):
            return Reach()
        return Reach(reach["host"], tuple(reach["names"]))

    def write_reach(self, reach: Reach) -> None:
        (self.path / "reach.json").write_text(json.dumps(asdict(reach)))


def read_secret(file: Path) -> str:
    """It is made up if the file has none."""
    if not file.exists():
        file.touch(mode=0o600)
    if not (secret := file.read_text().strip()):
        file.write_text((secret := secrets.token_urlsafe(18)) + "\n")
    return secret
