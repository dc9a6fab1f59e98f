"""`build --to`."""

from pathlib import Path

from benchwright.building.build import Build
from benchwright.building.builder import Builder
from benchwright.errors import UserError
from benchwright.tables.write import check_writable


def check_export(path: Path, builder: Builder) -> None:
    """Lets the command fail before its work. A workbook with edits that were never taken in is somebody's work."""
    check_writable(path)
    if path.suffix.lower() != ".xlsx" or not path.exists():
        return
    from benchwright.benchmark.sheet import NotAnExport, take_changes

    editor = builder.editor()
    try:
        reading = take_changes(path, builder.recipe.config.name, editor)
        edited = bool(editor.changes or reading.warnings)
    except UserError as error:
        edited = not isinstance(error, NotAnExport)
    if edited:
        raise UserError(
            f"--to: {path} has changes that are not recorded. Take them in with `edit --from`, or delete it."
        )


def export(path: Path, build: Build) -> None:
    if path.suffix.lower() != ".xlsx":
        return build.benchmark.export(path)
    from benchwright.benchmark.sheet import write_sheet

    return write_sheet(path, build.benchmark, build.report.left_out)
