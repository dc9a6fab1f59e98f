"""Real database servers on loopback, from Debian's packages."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from project import wait_for
from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import OperationalError

PASSWORD = "made-up-4-tests"


def execute(url, *statements):
    """The last statement's rows."""
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        results = [connection.exec_driver_sql(statement) for statement in statements]
        return [tuple(row) for row in results[-1]] if results[-1].returns_rows else None


@contextmanager
def postgres():
    """Its superuser's URL."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("Needs PostgreSQL's initdb.")
    with _home() as (home, port, user):
        (home / "password").write_text(PASSWORD)
        setup = [initdb, "-D", home / "data", "-U", "root", "--pwfile", home / "password", "-A", "scram-sha-256"]
        subprocess.run([*setup, "-E", "UTF8", "--locale=C", "--no-sync"], check=True, capture_output=True, **user)
        serve = [Path(initdb).with_name("postgres"), "-D", home / "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with _serving(serve, f"postgresql+psycopg://root:{PASSWORD}@127.0.0.1:{port}/postgres", user) as url:
            yield url


@contextmanager
def mariadb():
    if not (server := shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("Needs MariaDB's mariadbd.")
    with _home() as (home, port, user):
        options = [
            "--no-defaults",
            f"--datadir={home}/data",
            "--innodb-log-file-size=8M",
            "--character-set-server=utf8mb4",
        ]
        setup = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal"]
        subprocess.run(setup, check=True, capture_output=True, **user)
        serve = [server, *options, "--bind-address=127.0.0.1", f"--port={port}", f"--socket={home}/socket"]
        with _serving(serve, f"mysql+pymysql://root@127.0.0.1:{port}/test", user) as url:
            execute(url, "ALTER DATABASE test CHARACTER SET utf8mb4")
            yield url


@contextmanager
def _home():
    """Neither server runs as root."""
    with tempfile.TemporaryDirectory() as home, socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
        free.close()
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        if user:
            shutil.chown(home, **user)
        yield Path(home), port, user | {"cwd": home}


@contextmanager
def _serving(command, url, user):
    def answers():
        assert server.poll() is None, "The server has ended."
        with suppress(OperationalError):
            return execute(url, "SELECT 1")

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **user) as server:
        try:
            wait_for(answers)
            yield url
        finally:
            server.send_signal(3)  # SIGQUIT ends both without waiting for their clients.
