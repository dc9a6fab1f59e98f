"""Bytes into text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from benchwright.errors import Problem, UserError
from benchwright.tables import limits

_SAMPLE_BYTES = 200_000
# Left to choose among every encoding, chardet reads a lone curly quote or euro sign as some rare code page,
# and a few Korean words as Chinese.
_CANDIDATES = ["utf-8", "utf-8-sig", "utf-16", "cp949", "cp1252", "cp932"]


def decode(data: bytes, encoding: str | None = None) -> str:
    with _decoding(io.BytesIO(data), encoding, "the file") as text:
        return text.read().removeprefix("\ufeff")


def read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Streams a file's lines, each with its own line end."""
    with path.open("rb") as file, _decoding(file, encoding, path.name) as text:
        for number, line in enumerate(iter(partial(text.readline, limits.LINE_CHARACTERS), ""), 1):
            if len(line) == limits.LINE_CHARACTERS:
                raise limits.cell_too_long(path.name, number)
            yield line if number > 1 else line.removeprefix("\ufeff")


@contextmanager
def _decoding(file: BinaryIO, encoding: str | None, name: str) -> Iterator[io.TextIOWrapper]:
    codec = encoding or _detect(file)
    file.seek(0)
    try:
        text = io.TextIOWrapper(file, codec, newline="")
    except LookupError:
        raise UserError(Problem(f'no encoding is named "{codec}". Try utf-8 or cp949.', ("encoding",))) from None
    try:
        with text:
            yield text
    except UnicodeError as error:
        near = ""
        if isinstance(error, UnicodeDecodeError):
            near = f" near {error.object[max(error.start - 30, 0) : error.end].decode(codec, 'replace')!r}"
        message = f"{name} is not valid {codec} text{near}. Save it as UTF-8, or name its real `encoding`."
        raise UserError(Problem(message, ("encoding",) if encoding else ())) from None


def _detect(file: BinaryIO) -> str:
    # Only the lines that tell encodings apart: among many English rows, a few Korean ones are otherwise misread.
    sample = bytearray()
    for line in iter(partial(file.readline, limits.LINE_CHARACTERS), b""):
        if not line.isascii():
            sample += line
            if len(sample) >= _SAMPLE_BYTES:
                break
    if not sample:
        return "utf-8"
    import chardet

    found = chardet.detect(sample, max_bytes=len(sample), include_encodings=_CANDIDATES, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"
