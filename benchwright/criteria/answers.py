"""What the criteria that compare with an expected response share: there may be several acceptable ones."""

from typing import ClassVar

from benchwright.benchmark.case import Case
from benchwright.criteria.base import Criterion
from benchwright.criteria.textual import listed, quoted
from benchwright.text import as_data, as_text, nfc


class Answered(Criterion):
    reads_keys: ClassVar[tuple[str, ...]] = ("expected_response",)
    lists_numbers: ClassVar[bool] = False
    """Whether [1, 2] is two acceptable answers. To a criterion that compares texts it is one array."""

    alternatives: bool = True
    """Whether a list in `expected_response` holds acceptable answers. Switch it off where the answer is an array."""

    def answers(self, case: Case) -> list[str]:
        """Each acceptable answer. There is at least one."""
        items = as_data(self.key(case, "expected_response"))
        if self.alternatives and isinstance(items, list):
            kinds = {type(item) for item in items if item is not None}
            if kinds <= {str, int, float} and (str in kinds or self.lists_numbers):
                texts = [text for item in items if (text := nfc(as_text(item)).strip())]
                return list(dict.fromkeys(texts)) or [self.whole_answer(case)]
        return [self.whole_answer(case)]

    def answers_or_whole(self, case: Case) -> list[str]:
        """A list may have been meant as the one right answer, so a response may also give all of it."""
        return list(dict.fromkeys([*self.answers(case), self.whole_answer(case)]))

    def whole_answer(self, case: Case) -> str:
        return nfc(as_text(self.key(case, "expected_response"))).strip()


def any_of(answers: list[str]) -> str:
    return listed(list(map(quoted, answers)), " or ")
