from collections import Counter
from typing import ClassVar, Literal

from benchwright.criteria.answers import Answered
from benchwright.criteria.base import Subject
from benchwright.criteria.matching.tokens import characters, words
from benchwright.criteria.textual import after_thinking, listed, quoted
from benchwright.errors import CaseFailed
from benchwright.results import Result, scored
from benchwright.text import count


class TokenF1(Answered):
    """How far the response's words overlap with those of the nearest acceptable answer."""

    revision: ClassVar[int] = 1

    metric: Literal["f1", "precision", "recall"] = "f1"
    unit: Literal["word", "character"] = "word"
    """Characters forgive Korean spacing and conjugation, and give credit for syllables that agree by chance."""

    async def score(self, subject: Subject) -> Result:
        split = words if self.unit == "word" else characters
        given = Counter(split(after_thinking(self.output(subject.outputs, "response"))))
        answers = {answer: tokens for answer in self.answers(subject.case) if (tokens := Counter(split(answer)))}
        if not answers:
            raise CaseFailed(f"The expected response {quoted(self.whole_answer(subject.case))} holds no {self.unit}.")
        results = [self._overlap(given, expected, answer) for answer, expected in answers.items()]
        # Only as a list does the whole count, or naming every acceptable answer would be the best answer.
        if len(answers) > 1 and self.output(subject.outputs, "response").lstrip().startswith("["):
            whole = self.whole_answer(subject.case)
            results.append(self._overlap(given, Counter(split(whole)), whole))
        return max(results, key=lambda result: result.score or 0)

    def _overlap(self, given: Counter[str], expected: Counter[str], answer: str) -> Result:
        shared = (expected & given).total()
        figures = {
            "f1": 2 * shared / (given.total() + expected.total()),
            "precision": shared / max(given.total(), 1),
            "recall": shared / expected.total(),
        }
        reason = (
            f"Of its {count(given.total(), self.unit)}, the response shares {shared:,} "
            f"with the {expected.total():,} of {quoted(answer)}."
        )
        if missing := list(expected - given):
            reason += f" It lacks: {listed(missing)}."
        result = scored(figures[self.metric], reason)
        result.details = figures
        return result
