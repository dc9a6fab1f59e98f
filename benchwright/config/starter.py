"""The files that a new project starts with."""

import json
from pathlib import Path

from benchwright.config.schema import config_schema
from benchwright.errors import UserError
from benchwright.tables.files import check_place, replacing

EXAMPLES = Path(__file__).parent.parent / "examples"
SCHEMA_FILE = "benchwright.schema.json"


def write_quickstart(project: Path) -> tuple[Path, list[Path]]:
    """Returns the config's path, and the files that were not there before."""
    configs = project / "configs"
    examples = [EXAMPLES / "quickstart.yaml", *sorted((EXAMPLES / "quickstart").glob("*.*"))]
    files = {configs / example.relative_to(EXAMPLES): example.read_bytes() for example in examples}
    if not (configs / SCHEMA_FILE).exists():
        files[configs / SCHEMA_FILE] = (json.dumps(config_schema(), ensure_ascii=False, indent=2) + "\n").encode()
    return configs / "quickstart.yaml", _write_new(files)


def _write_new(files: dict[Path, bytes]) -> list[Path]:
    if taken := [path for path, content in files.items() if path.is_file() and path.read_bytes() != content]:
        raise UserError(f"{', '.join(map(str, taken))} would be overwritten. Name another folder, or move that away.")
    new = [path for path in files if not path.is_file()]
    for path in new:
        check_place(path)
    for path in new:
        with replacing(path) as temporary:
            temporary.write_bytes(files[path])
    return new
