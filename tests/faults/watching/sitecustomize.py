"""On PYTHONPATH, it notes every address that a Python process looks up or connects to, and allows only loopback."""

import os
import socket
import sys
from pathlib import Path


def watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host, port = (*arguments, None)[:2]
    elif event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX:
        host, port = arguments[1][:2]
    else:
        return
    if (host, port) != ("127.0.0.1", 0):  # That is how a server asks for a free port.
        with Path(os.environ["CONNECTIONS"]).open("a") as noted:
            print(f"{host}:{port}", file=noted)
    if host != "127.0.0.1":
        raise ConnectionRefusedError(host)


sys.addaudithook(watch)
