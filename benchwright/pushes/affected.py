"""Which configs a change affects. In doubt a config counts, since a needless run costs less than a missed regression."""

import glob
import os
import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from benchwright.benchmark.records import beside
from benchwright.config.finding import find_configs
from benchwright.config.load import read_document
from benchwright.config.variables import Expansion
from benchwright.environment import USER_ENVIRONMENT
from benchwright.errors import UserError
from benchwright.pushes.imports import module_files, reached_from
from benchwright.targets.command_files import CODE
from benchwright.text import nfc, texts_in
from benchwright.workspace import Workspace

_FUNCTION = re.compile(r"(.+):[\w.]+")
_OPEN_PART = re.compile(r"\{\{.*?\}\}|\$\{.*?\}")
_FILE_URL = re.compile(r"^(sqlite|duckdb)[\w+]*:///")


def affected_configs(folder: Path, changed: Collection[Path] | None) -> list[Path]:
    """Those below the folder. All of them if the changes are not known."""
    return [config for config in find_configs(folder.resolve()) if changed is None or _is_affected(config, changed)]


def _is_affected(config: Path, changed: Collection[Path]) -> bool:
    try:
        options = Expansion(USER_ENVIRONMENT).expand(read_document(config).data)
    except UserError:
        options = {}
    patterns = [*_named(config, options), *(_pattern(config.parent, one, wild=True) for one in _watched(options))]
    spec = GitIgnoreSpec.from_lines(map(nfc, patterns))
    # A submodule changes as a whole, under its folder's name.
    folders = tuple(f"{glob.escape(nfc(str(path)))}/" for path in changed if path.is_dir())
    return any(spec.match_file(nfc(str(path))) for path in changed) or any(one.startswith(folders) for one in patterns)


def _named(config: Path, options: Any) -> Iterator[str]:
    """Any text in a config may be the path of a file that the pipeline reads, or a command line with such paths."""
    folder, project = config.parent, Workspace.find(config).project
    roots = [folder, project, project / "src"]
    texts = [text for text in texts_in(options) if len(text) < 1000]
    words = [word for text in texts for word in text.split()]
    files = [config, beside(config, "edits"), beside(config, "lock")]
    for text in {*texts, *words, *(word.rpartition("=")[2] for word in words)}:
        if function := _FUNCTION.fullmatch(text := _FILE_URL.sub("", text)):
            text = function[1]
            files += [] if text.endswith(".py") else module_files(text, roots)
        if not text.isprintable() or not re.search(r"\w", _OPEN_PART.sub("", text)):
            continue
        if _OPEN_PART.search(text):
            yield from [_pattern(folder, text)] if "/" in text or "." in text else []
        elif "/" in text or not os.path.isdir(folder / text):  # noqa: PTH112 (A bare word is no folder.)
            files.append(file := folder / text)
            if file.suffix.lower() in CODE - {".py"} and os.path.isfile(file):  # noqa: PTH113
                yield f"{_pattern(file.parent, '.')}/**/*{file.suffix}"
    files += [
        file for flag, name in pairwise(words) if flag == "-m" for file in module_files(f"{name}.__main__", roots)
    ]
    yield from (glob.escape(str(file)) for file in reached_from(files, roots) if _is_plain(str(file)))


def _watched(options: Any) -> Iterator[str]:
    """The config's own `watch`, and its targets'."""
    for key, value in options.items() if isinstance(options, dict) else ():
        yield from texts_in(value) if key == "watch" and not isinstance(value, dict) else _watched(value)


def _pattern(folder: Path, text: str, *, wild: bool = False) -> str:
    """As in .gitignore, from the root of the file system."""
    text = text if wild else glob.escape(text)
    return os.path.normpath(Path(glob.escape(str(folder)), _OPEN_PART.sub("*", text).replace("\\", "/")))


def _is_plain(path: str) -> bool:
    return "\\" not in path and path != "/"
