"""The workbook that experts edit, as it is written.

A hidden sheet holds a hash of each cell as it was exported. Changes are found against that and not against today's
benchmark, so an untouched cell never undoes newer work, on whichever machine the workbook comes back.
"""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from benchwright.benchmark.case import CASE_ID
from benchwright.benchmark.table import LeftOut
from benchwright.benchmark.version import Benchmark
from benchwright.tables import xlsx_writing
from benchwright.tables.files import replacing
from benchwright.text import as_text, digest, nfc

CASES, LEFT_OUT, EXPORTED = "Cases", "Left out", "benchwright"
COLOURS = {"input": "BDD7EE", "reference": "C6E0B4", "metadata": "E7E6E6"}
WHY = "why it was left out"
SUFFIX = " (left out)"
"""On the second sheet's headers, so that ingest finds the mapped columns on the first alone."""
NEVER_SAVED = b"as exported"
"""The archive's comment, which no spreadsheet program keeps."""


def write_sheet(path: Path, benchmark: Benchmark, left_out: Sequence[LeftOut]) -> None:
    keys = benchmark.keys
    colours = [None, *(COLOURS[role] for role in keys.values())]
    gone = [[case.case_id, *map(case.values.get, keys)] for case in left_out]
    exported = (
        [row[0], sheet, " ".join(map(hashed, row[1:])), None]
        for sheet, rows in ((CASES, benchmark.rows()), (LEFT_OUT, gone))
        for row in rows
    )
    with replacing(path) as temporary:
        book = xlsx_writing.new_book()
        xlsx_writing.add_sheet(book, CASES, [CASE_ID, *keys], benchmark.rows(), colours)
        # The reason comes last, so that a row pasted from one sheet to the other lands in the right columns.
        explained = ([*row, case.why] for row, case in zip(gone, left_out, strict=True))
        xlsx_writing.add_sheet(book, LEFT_OUT, [*(name + SUFFIX for name in (CASE_ID, *keys)), WHY], explained, colours)
        xlsx_writing.add_sheet(
            book, EXPORTED, [CASE_ID, benchmark.name, as_text(list(keys)), secrets.token_hex(6)], exported
        )
        book[EXPORTED].sheet_state = "veryHidden"
        book.save(temporary)
        with ZipFile(temporary, "a") as archive:
            archive.comment = NEVER_SAVED


def hashed(value: Any) -> str:
    """Spreadsheet programs keep the text of a cell, but not always its kind of line end."""
    return digest(nfc(as_text(value)).replace("\r\n", "\n").replace("\r", "\n"), 8)


BLANK = hashed(None)
