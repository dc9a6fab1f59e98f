"""Arguments: the server's folder, and the descriptors of its sockets."""

import gc
import socket
import sys
from pathlib import Path

if __name__ == "__main__":
    gc.set_threshold(100_000, 20, 100)  # Before the imports, which make many objects and few cycles.

    from benchwright.server.home import Home
    from benchwright.server.process import RetiringServer

    RetiringServer(Home(Path(sys.argv[1]))).run([socket.socket(fileno=int(number)) for number in sys.argv[2:]])
