"""What people call a key: its own name, or the header of the column that fills it."""

from collections.abc import Iterable, Mapping

from benchwright.benchmark.case import CASE_ID
from benchwright.errors import UserError, suggest
from benchwright.tables.cells import fold
from benchwright.text import nfc


class KeyNames:
    def __init__(self, keys: Iterable[str], headers: Mapping[str, Iterable[str]]) -> None:
        """`headers` has the source columns of each key, and of `case_id`."""
        self.keys = list(keys)
        self._meanings: dict[str, list[str]] = {}
        for key, columns in headers.items():
            for column in set(map(fold, columns)):
                self._meanings.setdefault(column, []).append(key)
        self._meanings |= {fold(key): [key] for key in (CASE_ID, *self.keys)}

    @property
    def all(self) -> list[str]:
        return list(self._meanings)

    def find(self, name: str) -> str | None:
        """A key or `case_id`, if the name stands for just one."""
        meanings = self._meanings.get(fold(name), [])
        return meanings[0] if len(meanings) == 1 else None

    def key(self, name: str) -> str:
        if (key := nfc(name) if nfc(name) in self.keys else self.find(name)) == CASE_ID:
            raise UserError(f'"{name}" holds the id, which is no cell. `edit --move` gives edits to another id.')
        if key:
            return key
        if meanings := self._meanings.get(fold(name)):
            raise UserError(f'the column "{name}" fills the keys {" and ".join(meanings)}. Name one of them.')
        raise UserError(f'no key is named "{name}". {suggest(name, self.keys, "keys")}')
