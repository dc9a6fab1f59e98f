"""Any table file, as rows of text."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchwright.errors import Problem, UserError, suggest
from benchwright.tables import limits
from benchwright.tables.formats import format_of, kind_of
from benchwright.tables.table import Request, Table

_APPLIES_TO = {"sheet": {"xlsx"}, "header_row": {"xlsx", "delimited"}, "encoding": {"delimited", "jsonl"}}


@contextmanager
def read_table(
    path: Path,
    wanted: Sequence[str],
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> Iterator[Table]:
    """Opens the table whose header has the `wanted` columns, or comes nearest: `Table.index` reports those it lacks.

    A problem that a keyword settles has that keyword as its option. A bad row is reported by `Table.rows`.
    """
    request = Request(wanted, sheet, header_row, encoding)
    try:
        _check(path, request)
        table = format_of(path).read(path, request)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}.") from None
    yield table


def _check(path: Path, request: Request) -> None:
    if not path.exists():
        near = sorted(file.name for file in path.parent.glob("*" + path.suffix) if file.is_file())[:20]
        raise UserError(f"there is no file {path}. {suggest(path.name, near, 'files there') if near else ''}".strip())
    if not path.is_file():
        raise UserError(f"{path} is {'a folder' if path.is_dir() else 'not a file'}. Name each file to read.")
    kind = kind_of(path)
    if not (size := path.stat().st_size):
        raise UserError(f"{path.name} is empty (0 bytes). Save or export it again.")
    limits.check_size(f"{path.name} is", size, limits.FILE_BYTES)
    if idle := [name for name, kinds in _APPLIES_TO.items() if getattr(request, name) and kind not in kinds]:
        raise UserError(*(Problem(f"it does not apply to {path.name}. Remove it.", (name,)) for name in idle))
