"""What the databases in a file share."""

import hashlib
from pathlib import Path
from typing import Any

from benchwright.criteria.sql.query import Database


class FileDatabase(Database):
    def __init__(self, file: Path) -> None:
        self.file, self.name = file, file.name

    def identity(self) -> Any:
        contents = []
        for file in (self.file.with_name(self.file.name + log) for log in ("", "-wal", ".wal")):
            if file.is_file() and file.stat().st_size:
                with file.open("rb") as content:
                    contents.append(hashlib.file_digest(content, "sha256").hexdigest())
        return contents
