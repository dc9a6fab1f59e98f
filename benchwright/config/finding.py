"""The configs in a project."""

import os
import re
from pathlib import Path

from benchwright.config.load import MAX_BYTES
from benchwright.errors import UserError

_SECTION = re.compile(rb"""(?:^(?:\xef\xbb\xbf)?["']?|")(name|ingest|map)["']?[ \t]*:""", re.MULTILINE)
_SUFFIXES = (".yaml", ".yml")


def find_configs(folder: Path) -> list[Path]:
    """YAML files with two of the three required sections. They are not parsed, so that a broken one is found too."""
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name not in ("node_modules", "__pycache__")]
        if "pyvenv.cfg" in files or "conda-meta" in folders:
            folders.clear()
        else:
            found += [Path(parent, name) for name in files if name.endswith(_SUFFIXES) and name[0] != "."]
    return sorted(filter(_looks_like_one, found))


def config_inside(project: Path, name: str) -> Path:
    """For a name that comes from outside. Relative to the project."""
    if not name.endswith(_SUFFIXES) or not is_inside(project, name):
        raise UserError(f'config: "{name}" is not a YAML file inside the project.')
    return Path(os.path.relpath(project / name, project))


def is_inside(project: Path, name: str) -> bool:
    """Links are followed."""
    return "\0" not in name and name[:1] != "~" and (project / name).resolve().is_relative_to(project.resolve())


def _looks_like_one(file: Path) -> bool:
    try:
        return file.is_file() and file.stat().st_size <= MAX_BYTES and len({*_SECTION.findall(file.read_bytes())}) > 1
    except OSError:
        return False
