"""What the criteria that pick a number or a choice out of prose share."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from benchwright.criteria.answers import Answered
from benchwright.criteria.base import Subject
from benchwright.criteria.matching.declarations import declarations, plain
from benchwright.criteria.matching.patterns import Pattern, matches
from benchwright.criteria.textual import after_thinking
from benchwright.text import nfc

Found = TypeVar("Found")


class Declared(Answered):
    lists_numbers: ClassVar[bool] = True

    pattern: Pattern | None = None
    """A regular expression that finds the answer in the response, in its first group if it has one."""

    def candidates(self, subject: Subject, read: Callable[[str], list[Found]]) -> list[Found]:
        """What `read` finds where the response declares its answer, or else in all of it."""
        response = after_thinking(nfc(self.output(subject.outputs, "response")))
        if self.pattern:
            return [found for text in matches(self.pattern, response) for found in read(plain(text))]
        response = plain(response)
        final, other = declarations(response)
        for passages in (final, other):
            if candidates := [found for passage in passages for found in read(passage)]:
                return candidates
        return read(response)
