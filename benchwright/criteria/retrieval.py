import math
import re
from collections.abc import Iterable
from typing import ClassVar, Literal

from pydantic import PositiveFloat, PositiveInt

from benchwright.criteria.base import Criterion, Subject
from benchwright.criteria.matching.documents import Document, read_documents
from benchwright.criteria.textual import listed
from benchwright.errors import CaseFailed
from benchwright.results import Result, passed, scored, skipped
from benchwright.text import count, to_json


class Retrieval(Criterion):
    """How well the retrieved context ranks the reference context, by trec_eval's definitions."""

    revision: ClassVar[int] = 1
    reads_outputs: ClassVar[tuple[str, ...]] = ("retrieved_context",)
    reads_keys: ClassVar[tuple[str, ...]] = ("reference_context",)

    metric: Literal["precision", "recall", "hit_rate", "mrr", "map", "ndcg"] = "ndcg"
    k: PositiveInt | None = None
    """How many ranks count. Without it, the whole list."""
    by: Literal["auto", "id", "text"] = "auto"
    """What makes two documents the same. With `auto`, their ids where both have one, and else their texts."""
    min_grade: PositiveFloat | None = None
    """The grade from which a document is relevant. Without it, any above 0. nDCG uses the grades themselves."""

    async def score(self, subject: Subject) -> Result:
        try:
            reference = _Reference(read_documents(self.key(subject.case, "reference_context"), graded=True), self.by)
        except ValueError as error:
            raise CaseFailed(f"The case's reference context cannot be read: {error}.") from None
        least = 0 if self.metric == "ndcg" else self.min_grade or 0
        relevant = {at: one for at, one in enumerate(reference.documents) if one.grade > 0 and one.grade >= least}
        if not relevant:
            return skipped("The case's reference context holds no relevant document.")
        try:
            retrieved = read_documents(self.output_data(subject.outputs, "retrieved_context"), graded=False)[: self.k]
        except ValueError as error:
            return passed(False, f"The retrieved context cannot be read: {error}.")
        reference.check_comparable(retrieved)
        ranks: dict[int, int] = {}
        for rank, document in enumerate(retrieved, 1):
            if (at := reference.find(document)) is not None and at in relevant:
                ranks.setdefault(at, rank)
        gains = {rank: relevant[at].grade for at, rank in ranks.items()}
        figure = self._figure(gains, [document.grade for document in relevant.values()], len(retrieved))
        reason = (
            f"Found {len(ranks):,} of {count(len(relevant), 'relevant document')} in {count(len(retrieved), 'rank')}"
        )
        reason += f", at {listed(list(map(str, gains)), most=10)}." if gains else "."
        if missed := sorted((one for at, one in relevant.items() if at not in ranks), key=lambda one: -one.grade):
            reason += f" Missed: {listed([document.name for document in missed], most=3)}."
        result = scored(min(figure, 1), reason)
        result.details = {"ranks": list(gains), "relevant": len(relevant), "retrieved": len(retrieved)}
        return result

    def _figure(self, gains: dict[int, float], grades: list[float], retrieved: int) -> float:
        """`gains` holds the grade at each rank that brought a relevant document, in ascending order."""
        if not gains:
            return 0
        match self.metric:
            case "precision":
                return len(gains) / (self.k or retrieved)
            case "recall":
                return len(gains) / len(grades)
            case "hit_rate":
                return 1
            case "mrr":
                return 1 / min(gains)
            case "map":
                return sum(found / rank for found, rank in enumerate(gains, 1)) / len(grades)
            case "ndcg":
                return _discounted(gains.items()) / _discounted(enumerate(sorted(grades, reverse=True)[: self.k], 1))


def _discounted(gains: Iterable[tuple[int, float]]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in gains)


class _Reference:
    """The judged documents, each once."""

    def __init__(self, documents: list[Document], by: str) -> None:
        self.documents: list[Document] = []
        self._by = by
        self._ids: dict[str | None, int] = {}
        self._texts: dict[str | None, int] = {}
        self._texts_without_id: dict[str | None, int] = {}
        for document in documents:
            if by != "auto" and not getattr(document, by):
                raise ValueError(f"{document.name} has no {by}")
            if (at := self.find(document)) is None:
                self._add(document)
            elif self.documents[at].grade != document.grade:
                raise ValueError(f"{document.name} is there twice, with different grades")

    def find(self, document: Document) -> int | None:
        if self._by != "text" and document.id in self._ids:
            return self._ids[document.id]
        if self._by == "id":
            return None
        told_apart = self._by == "auto" and document.id and not document.plain
        return (self._texts_without_id if told_apart else self._texts).get(document.text)

    def check_comparable(self, retrieved: list[Document]) -> None:
        """Ids against texts, or a list that was typed as one text, would score 0 for no fault of the target."""
        by_id = self._by != "text" and self._ids and any(document.id for document in retrieved)
        by_text = self._by != "id" and self._texts and any(document.text for document in retrieved)
        if not (by_id or by_text) and any(document.id or document.text for document in retrieved):
            given = "texts" if any(document.text for document in retrieved) else "ids"
            raise CaseFailed(f"The retrieved context has only {given}, and the reference is not matched by {given}.")
        if len(self.documents) == 1 and self.documents[0].plain and all(self.find(one) is None for one in retrieved):
            ids = re.split(r" ?[,;] ?", self.documents[0].id or "")
            if " " not in "".join(ids) and any(document.id in ids for document in retrieved):
                raise CaseFailed(f"The case's reference context is one text. Write several ids as {to_json(ids[:3])}.")

    def _add(self, document: Document) -> None:
        at = len(self.documents)
        self.documents.append(document)
        if document.id:
            self._ids[document.id] = at
        if document.text:
            self._texts.setdefault(document.text, at)
            if document.plain or not document.id:
                self._texts_without_id[document.text] = at
