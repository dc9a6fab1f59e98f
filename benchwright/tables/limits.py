"""Sizes far above real use, past which a file is refused before it can exhaust the machine."""

from benchwright.errors import UserError

FILE_BYTES = 4 * 2**30
UNPACKED_BYTES = {"xlsx": 2**30, "parquet": FILE_BYTES}
CELL_CHARACTERS = 10_000_000
LINE_CHARACTERS = 5 * CELL_CHARACTERS
EXCEL_ROWS = 1_048_576
HEADER_ROWS = 100
"""How far down a sheet its header is looked for."""
LISTED_ROWS = 10
"""How many rows with one kind of problem are named."""


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{what} {size / 2**20:,.0f} MB, and the limit is {limit // 2**20:,} MB. Split the file.")


def cell_too_long(place: str, row: int) -> UserError:
    return UserError(f"{place}, row {row}: a cell is over the limit of {CELL_CHARACTERS:,} characters. Shorten it.")


def fitted_to_excel(text: str) -> str:
    """A cell holds 32,767 UTF-16 units."""
    if len(units := text.encode("utf-16-le")) <= 64_000:
        return text
    return units[:64_000].decode("utf-16-le", "ignore") + " [Cut to fit Excel. A csv or jsonl export is whole.]"
