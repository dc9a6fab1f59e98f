"""`build --to`."""

from pathlib import Path

from benchwright.building.build import Build
from benchwright.building.builder import Builder
from benchwright.errors import UserError
from benchwright.tables.write import check_writable


def check_export(path: Path, builder: Builder) -> None:
    """Lets the command fail before its work. A workbook with edits that were never taken in is somebody's work."""
    check_writable(path)
    if path.suffix.lower() != ".xlsx" or not path.exists() or not path.stat().st_size:
        return
    from benchwright.benchmark.intake import take_changes
    from benchwright.benchmark.returned import NotAnExport

    editor, recipe = builder.editor(), builder.recipe
    unrecorded = f"--to: {path} has changes that are not recorded"
    try:
        reading = take_changes(path, recipe.config.name, editor, recipe.edits_file.parent)
    except NotAnExport:
        raise UserError(
            f"--to: {path} is no export, or has lost its hidden sheet, so it may hold work that is not recorded. "
            "Name another file, or delete it."
        ) from None
    except UserError as error:
        raise UserError(f"{unrecorded}, or cannot be read. Name another file, or delete it.", *error.problems) from None
    if editor.changes:
        raise UserError(f"{unrecorded}. Take them in with `edit --from`, or delete it.")
    if reading.foreign:
        raise UserError(f"{unrecorded}. Name another file, or delete it.", *reading.foreign)


def export(path: Path, build: Build) -> None:
    if path.suffix.lower() != ".xlsx":
        return build.benchmark.export(path)
    from benchwright.benchmark.sheet import write_sheet

    return write_sheet(path, build.benchmark, build.report.left_out)
