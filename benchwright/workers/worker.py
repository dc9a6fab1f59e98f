"""A worker: loads one function and calls it for each line that arrives on a socket.

It may run under the user's own interpreter, from Python 3.8 on, so it imports only the standard library.
Arguments: the function, the socket's descriptor, the lifeline's descriptor, and folders to import from.
"""

from __future__ import annotations

import functools
import hashlib
import importlib
import importlib.util
import json
import os
import signal
import socket
import sys
import traceback
from pathlib import Path
from typing import Any

LIBRARY = str(Path(os.__file__).parent)


def end_with_parent(lifeline: int, channel: int) -> None:
    """A second process ends the group when the lifeline closes. A thread could not, while a hang holds the GIL."""
    if os.fork() == 0:
        os.close(channel)
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)
    os.close(lifeline)


def load(reference: str) -> Any:
    place, _, name = reference.rpartition(":")
    module = import_file(Path(place).resolve()) if place.endswith(".py") else importlib.import_module(place)
    function = functools.reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    return function


def import_file(file: Path) -> Any:
    """Under its package's name if it has one, so that its relative imports work."""
    root = file.parent
    while (root / "__init__.py").exists():
        root = root.parent
    sys.path[:0] = [str(root)]
    if root != file.parent:
        sys.path.append(str(file.parent))
        return importlib.import_module(".".join(file.relative_to(root).with_suffix("").parts))
    name = file.stem if file.stem not in sys.modules else f"{file.stem}_target"
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def code_fingerprint() -> str:
    """Covers the user's loaded modules and, since a function may import more, the modules and packages beside them."""
    files = {vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")}
    folders = {
        Path(file).parent for file in files - {__file__} if isinstance(file, str) and not file.startswith(LIBRARY)
    }
    sources = {file for folder in folders if "-packages" not in str(folder) for file in folder.glob("*.py")}
    for package in {
        init.parent for folder in {file.parent for file in sources} for init in folder.glob("*/__init__.py")
    }:
        sources.update(package.rglob("*.py"))
    return hashlib.sha256(b"\0".join(sorted(file.read_bytes() for file in sources if file.is_file()))).hexdigest()[:16]


@functools.lru_cache(maxsize=None)  # noqa: UP033
def event_loop() -> Any:
    """One loop for the worker's life, since async clients are bound to the loop on which they first ran."""
    import asyncio

    return asyncio.new_event_loop()


def plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "tolist"):
        return value.tolist()
    if type(value).__module__ in ("datetime", "decimal", "uuid", "pathlib"):
        return str(value)
    raise TypeError(f"The function returned a {type(value).__name__}, which is not text or plain data.")


def describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename != __file__ and not frame.filename.startswith((LIBRARY, "<"))]
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{where}"


def main(reference: str, channel: str, lifeline: str, *folders: str) -> None:
    end_with_parent(int(lifeline), int(channel))
    os.set_inheritable(int(channel), False)
    stream = socket.socket(fileno=int(channel)).makefile("rwb")
    sys.path[:] = [*folders, *(folder for folder in sys.path if folder != str(Path(__file__).resolve().parent))]
    sys.argv[:] = [reference]

    def send(**message: Any) -> None:
        stream.write(json.dumps(message, default=plain).encode() + b"\n")
        stream.flush()

    try:
        function = load(reference)
    except Exception as error:
        send(error=describe(error))
        return
    send(value=code_fingerprint())
    for line in stream:
        try:
            value = function(json.loads(line))
            send(value=event_loop().run_until_complete(value) if hasattr(value, "__await__") else value)
        except Exception as error:
            traceback.print_exc()
            send(error=describe(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
