"""The JSON Lines files that stand beside a config, in git."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from benchwright.errors import Problem, UserError
from benchwright.tables.encoding import read_lines
from benchwright.tables.files import replacing

Record = TypeVar("Record", bound=BaseModel)


def beside(config: Path, kind: str) -> Path:
    return config.with_name(f"{config.stem}.{kind}.jsonl")


def read_records(path: Path, shape: type[Record]) -> list[Record]:
    records = []
    for number, line in enumerate(read_lines(path, "utf-8") if path.exists() else (), 1):
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            raise UserError(Problem("holds a merge conflict. Keep the lines that should stay.", (), str(path), number))
        try:
            records += [shape.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            fault = error.errors()[0]
            damaged = f"cannot be read ({' '.join(map(str, fault['loc']))} {fault['msg']}). Restore the line from git."
            raise UserError(Problem(damaged.replace("( ", "("), (), str(path), number)) from None
    return records


def write_records(path: Path, records: Iterable[BaseModel]) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(record.model_dump_json(exclude_defaults=True) + "\n" for record in records)
