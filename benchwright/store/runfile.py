"""A whole run as one Parquet file: a row for each case and repetition, and the run's record in the file's metadata."""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchwright.benchmark.case import Case
from benchwright.results import Attempt, Result, failed
from benchwright.store.journal import Entry
from benchwright.store.labels import Reviews
from benchwright.store.run import Run
from benchwright.store.scores import Scores
from benchwright.tables.arrow import number_array, text_array
from benchwright.text import to_json

FORMAT = 1
"""Later releases must go on opening every earlier format."""
BATCH_ROWS = 500
_RECORD, _FORMAT = "benchwright.run", "benchwright.run.format"
_REVIEWS = "benchwright.run.reviews"
_UNFINISHED = failed("Not run: the run ended before this case.")


class NotARunFile(Exception):
    pass


def to_batch(criteria: Sequence[str], rows: Sequence[tuple[Case, int, Entry]]) -> pa.RecordBatch:
    """A result that is missing becomes an error, so that it stays in every denominator."""
    cases, entries = [row[0] for row in rows], [row[2] for row in rows]
    results = [found.get(name, _UNFINISHED) for found in map(Entry.read_results, entries) for name in criteria]
    parts = {
        "criterion": text_array(list(criteria) * len(rows)),
        "status": text_array([result.status for result in results]),
        "score": number_array([result.score for result in results], whole=False),
        "label": text_array([result.label for result in results]),
        "reason": text_array([result.reason for result in results]),
        "evidence": text_array([result.evidence for result in results]),
        "details": text_array([to_json(result.details) if result.details else None for result in results]),
    }
    columns = {
        "case_id": text_array([case.id for case in cases]),
        "repetition": number_array([row[1] for row in rows], whole=True),
        "group": text_array([case.group for case in cases]),
        "fingerprint": text_array([case.fingerprint for case in cases]),
        "case": text_array(
            [to_json({"input": case.inputs, "reference": case.references, "metadata": case.metadata}) for case in cases]
        ),
        "outputs": text_array([entry.outputs for entry in entries]),
        "results": pa.LargeListArray.from_arrays(
            number_array(range(0, len(results) + 1, len(criteria)), whole=True),
            pa.StructArray.from_arrays(list(parts.values()), list(parts)),
        ),
        "trace": text_array([entry.trace for entry in entries]),
    }
    return pa.RecordBatch.from_arrays(list(columns.values()), list(columns))


def to_attempts(batch: pa.RecordBatch) -> Iterator[Attempt]:
    for row in batch.to_pylist():
        keys = json.loads(row["case"])
        yield Attempt(
            Case(row["case_id"], row["group"], keys["input"], keys["reference"], keys["metadata"]),
            row["repetition"],
            row["outputs"] and json.loads(row["outputs"]),
            {result.pop("criterion"): _result(**result) for result in row["results"]},
            json.loads(row["trace"]),
        )


def _result(details: str | None = None, **fields: Any) -> Result:
    return Result(**fields, details=json.loads(details) if details else None)


def write(
    file: IO[bytes],
    run: Run,
    batches: Iterable[pa.RecordBatch],
    conclude: Callable[[Scores], Run],
    reviews: Reviews | None = None,
) -> Run:
    """`conclude` gives the record to keep, once the scores have gone by. The rows hold the automatic results."""
    with pq.ParquetWriter(
        file, to_batch(["any"], []).schema, compression="zstd", write_statistics=["case_id"]
    ) as writer:

        def written() -> Iterator[pa.RecordBatch]:
            for batch in batches:
                writer.write_batch(batch)
                yield batch

        record = conclude(Scores.of(run, written()))
        writer.add_key_value_metadata({_FORMAT: str(FORMAT), _RECORD: to_json(record.model_dump(mode="json"))})
        if reviews:
            writer.add_key_value_metadata({_REVIEWS: to_json(reviews.model_dump(mode="json"))})
    return record


def read_record(file: IO[bytes]) -> tuple[Run, Reviews]:
    try:
        about = pq.ParquetFile(file).metadata.metadata
        if int(about[_FORMAT.encode()]) > FORMAT:
            raise NotARunFile("was written by a newer Benchwright. Upgrade to open it.")
        reviews = Reviews.model_validate_json(about.get(_REVIEWS.encode(), "{}"))
        return Run.model_validate_json(about[_RECORD.encode()]), reviews
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
        raise NotARunFile(
            "is not a run file, or is damaged. `benchwright export RUN --to FILE.parquet` writes one."
        ) from None


def read_batches(file: IO[bytes], columns: list[str] | None, case_ids: set[str] | None) -> Iterator[pa.RecordBatch]:
    """With `case_ids`, only those cases' rows, each as a batch of its own."""
    parquet = pq.ParquetFile(file)

    def read(group: int, names: list[str] | None) -> Any:
        return parquet.read_row_group(group, names, use_threads=False)

    for group in range(parquet.num_row_groups):
        if case_ids is None:
            yield from read(group, columns).to_batches()
        elif case_ids.intersection(read(group, ["case_id"]).column(0).to_pylist()):
            for batch in read(group, columns).to_batches():
                yield from only_cases(batch, case_ids)


def read_rows(file: IO[bytes], columns: list[str] | None, rows: list[int]) -> Iterator[pa.RecordBatch]:
    """Each of these rows, which are sorted, as a batch of its own. Only their row groups are read."""
    parquet, start = pq.ParquetFile(file), 0
    for group in range(parquet.num_row_groups):
        stop = start + parquet.metadata.row_group(group).num_rows
        if wanted := rows[bisect_left(rows, start) : bisect_left(rows, stop)]:
            table = parquet.read_row_group(group, columns, use_threads=False)
            yield from (batch for row in wanted for batch in table.slice(row - start, 1).to_batches())
        start = stop


def only_cases(batch: pa.RecordBatch, case_ids: set[str]) -> Iterator[pa.RecordBatch]:
    ids = batch.column("case_id").to_pylist()
    return (batch.slice(row, 1) for row, case_id in enumerate(ids) if case_id in case_ids)
