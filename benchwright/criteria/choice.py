import re
from dataclasses import dataclass
from typing import ClassVar

from benchwright.benchmark.case import Case
from benchwright.criteria.base import Subject
from benchwright.criteria.declared import Declared
from benchwright.criteria.matching.declarations import denied, plain
from benchwright.criteria.matching.labels import SERIES, Label, chosen, labels_in, options_in
from benchwright.criteria.textual import listed, quoted
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed
from benchwright.text import as_data, as_text, nfc


@dataclass(slots=True)
class _Options:
    series: str
    texts: list[str]
    """Empty where the case does not show them."""

    def read(self, passage: str) -> list[int]:
        """The places of the options that a passage puts forward: by label, or else by their text."""
        named = self._named(passage)
        # The C of an option "Vitamin C" is no label.
        covered = {at for found, _ in named if len(found[0]) > 2 for at in range(*found.span())}
        labels = [
            label
            for label in labels_in(passage)
            if label.start not in covered and label.place < len(self.texts or SERIES[self.series])
        ]
        if own := chosen(passage, [label for label in labels if label.series == self.series]):
            return [label.place for label in own]
        if by_text := [place for found, place in named if not denied(passage, *found.span())]:
            return by_text
        # ② can only mean B. A bare 2 may be the answer itself, and (나) a part of the question.
        others = chosen(passage, [label for label in labels if {label.series, self.series} == {"letters", "numbers"}])
        return [label.place for label in others] if any(o.certain or o.series == "letters" for o in others) else []

    def name(self, place: int) -> str:
        label = SERIES[self.series][place]
        return f"{label} ({quoted(self.texts[place])})" if self.texts else label

    def _named(self, passage: str) -> list[tuple[re.Match[str], int]]:
        lower = passage.lower()
        present = [
            (text, place) for place, option in enumerate(self.texts) if (text := _bare(option)) and text in lower
        ]
        if not present:
            return []
        either = "|".join(re.escape(text) for text, _ in sorted(present, key=lambda pair: -len(pair[0])))
        found = re.finditer(rf"(?<![\w.,-])(?:{either})(?![A-Za-z\d]|[.,]\d)", passage, re.IGNORECASE)
        return [(match, place) for match in found for text, place in present if text == match[0].lower()]


class Choice(Declared):
    """The response chooses the expected option of a multiple-choice question, and no other."""

    revision: ClassVar[int] = 1
    reads_keys: ClassVar[tuple[str, ...]] = ("expected_response", "options", "query")

    def required_keys(self) -> tuple[str, ...]:
        return ("expected_response",)

    async def score(self, subject: Subject) -> Result:
        answers = list(map(plain, self.answers(subject.case)))
        options, labelled = self._options(subject.case, answers[0])
        right = [_place(answer, options, labelled=labelled) for answer in answers]
        expected = listed(list(map(options.name, dict.fromkeys(right))), " or ")
        given = list(dict.fromkeys(self.candidates(subject, options.read)))
        if not given:
            return passed(False, f"The response chooses no option. Expected {expected}.")
        if len(given) > 1:
            names = listed([SERIES[options.series][place] for place in given])
            return passed(False, f"The response does not settle on one option: {names}. Expected {expected}.")
        verdict = "as expected" if given[0] in right else f"and {expected} is expected"
        return passed(given[0] in right, f"The response chooses {options.name(given[0])}, {verdict}.")

    def _options(self, case: Case, answer: str) -> tuple[_Options, bool]:
        """From the key `options`, or else from the question, and whether they came with labels."""
        given, label = as_data(self.key(case, "options")), _label(answer)
        if isinstance(given, dict):
            given = [f"({name.strip('().')}) {as_text(text)}" for name, text in given.items()]
        items = [plain(nfc(as_text(item))) for item in given] if isinstance(given, list) else []
        runs = options_in("\n".join(items) or plain(nfc(as_text(given or self.key(case, "query")))))
        runs = [run for run in runs if not items or len(run[1]) == len(items)]
        own = [run for run in runs if label and run[0] == label.series and label.place < len(run[1])]
        holding = [run for run in runs if _bare(answer) in map(_bare, run[1])]
        if best := own or holding or (runs if given else []):
            return _Options(*best[-1]), True
        series = label.series if label and _bare(answer) not in map(_bare, items) else "letters"
        if len(items) > len(SERIES[series]):
            raise CaseFailed(f"The case has {len(items)} options, and labels end at {SERIES[series][-1]}.")
        return _Options(series, items), False


def _bare(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".")


def _label(answer: str) -> Label | None:
    """Of a reference such as "B", "2번" or "B. Paris"."""
    labels = labels_in(answer)
    if not labels or labels[0].start or len({label.place for label in chosen(answer, _like_first(labels))}) > 1:
        return None
    return labels[0] if labels[0].certain or not answer[labels[0].end :].strip(".") else None


def _like_first(labels: list[Label]) -> list[Label]:
    return [label for label in labels if label.series == labels[0].series]


def _place(answer: str, options: _Options, *, labelled: bool) -> int:
    label, size = _label(answer), len(options.texts or SERIES[options.series])
    by_text = [place for place, text in enumerate(options.texts) if _bare(text) == _bare(answer)]
    if label and label.place < size and ((labelled and label.series == options.series) or not by_text):
        return label.place
    if len(by_text) == 1 and (labelled or not label or label.place >= size or label.place == by_text[0]):
        return by_text[0]
    if by_text:
        raise CaseFailed(f"The expected response {quoted(answer)} could mean two options. Write it as (B) or ②.")
    raise CaseFailed(
        f"The expected response {quoted(answer)} is not one option. It must be a label, such as B, 2 or (나), "
        "or the text of one of the case's options. Numbers count from 1."
    )
