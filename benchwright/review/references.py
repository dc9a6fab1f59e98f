"""Making an answer that a reviewer found Good the case's reference."""

from benchwright.benchmark.editing import Change
from benchwright.benchmark.records import write_records
from benchwright.errors import UserError
from benchwright.locks import locked_folder
from benchwright.redaction import HIDDEN
from benchwright.review.queue import Item
from benchwright.session import Session


def make_reference(session: Session, item: Item) -> list[Change]:
    """As an edit, in the file beside the config."""
    case, name = item.attempt.case, item.place.criterion
    criterion = session.criteria.get(name)
    found = criterion.as_reference(item.attempt.outputs) if criterion and item.attempt.outputs else None
    if not found or not found[1].strip() or HIDDEN in found[1]:
        raise UserError(f"{name} has no answer on case {case.id} that could stand as its reference.")
    with locked_folder(session.loaded.path.parent):
        editor = session.builder.editor()
        now = editor.row(case.id) or {}
        if any(now.get(key) != value for key, value in (case.inputs | case.references).items() if key != found[0]):
            raise UserError(f"case {case.id} has changed since this run, so its answer may no longer fit.")
        if now.get(found[0]) not in (case.values.get(found[0]), found[1]):
            raise UserError(f"{found[0]} of case {case.id} has changed since this run. Use `benchwright edit`.")
        if editor.set(case.id, *found):
            write_records(session.builder.recipe.edits_file, editor.edits)
        return editor.changes
