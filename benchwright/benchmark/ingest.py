"""The `ingest` stage: every source file, read and checked."""

from dataclasses import dataclass

from benchwright.benchmark.case import CASE_ID, Role
from benchwright.benchmark.source import SourceRows, read_source
from benchwright.config.sources import KeyMap, Source
from benchwright.errors import Problem, UserError
from benchwright.tables.table import some_of


@dataclass(frozen=True)
class Ingested:
    sources: list[SourceRows]
    keys: dict[str, Role]
    """The mapped keys, then the unmapped columns that are kept."""

    @property
    def rows(self) -> int:
        return sum(len(source.numbers) for source in self.sources)


def ingest(sources: list[Source], key_map: KeyMap) -> Ingested:
    """Raises one UserError with the problems of all the files and of the map."""
    problems: list[Problem] = []
    read, keys = [], key_map.roles
    for at, source in enumerate(sources):
        if (rows := read_source(source, key_map, ("ingest", at), problems, keys)) is not None:
            read.append(rows)
            keys |= {key: "metadata" for key in rows.columns if key not in keys and key != CASE_ID}
    ingested = Ingested(read, keys)

    problems += some_of(_repeated_ids(read), ("map", "id"))
    if problems:
        raise UserError(*problems)
    return ingested


def _repeated_ids(sources: list[SourceRows]) -> list[str]:
    first: dict[str, tuple[SourceRows, int]] = {}
    messages = []
    for rows in sources:
        for at, case_id in enumerate(rows.columns.get(CASE_ID, [])):
            if case_id in first:
                earlier, earlier_at = first[case_id]
                messages.append(
                    f'{rows.place(at)}: the id "{case_id}" is also that of {earlier.place(earlier_at)}. '
                    "Give each case its own, or map that column as metadata instead of `map.id`."
                )
            elif case_id is not None:
                first[case_id] = rows, at
    return messages
