"""Times ingest and map beside pandas, and as the file grows: `python benchmarks/ingest.py`.

Each figure comes from a process of its own, and leaves out the time and memory of the imports.
"""

import argparse
import csv
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd

from benchwright.benchmark.ingest import ingest
from benchwright.benchmark.mapping import map_cases
from benchwright.config.sources import KeyMap, Source


def rows(count: int) -> Iterator[list[Any]]:
    yield ["질문", "정답", "topic", "amount", "checked"]
    for n in range(count):
        question, answer = (
            f"{n}번 상품의 중도 해지 금리는 얼마인가요?",
            f"가입 {n % 36}개월 뒤에는 연 {n / 1000}%입니다.",
        )
        yield [question, answer, f"topic {n % 50}", n * 7, date(2024, 1, 1) + timedelta(n % 365)]


def make(path: Path, count: int) -> None:
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows(count))
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows(count):
        sheet.append(row)
    book.save(path)


def ours(path: Path) -> int:
    key_map = KeyMap(input={"query": "질문"}, reference={"expected_response": "정답"})
    return len(map_cases(ingest([Source(path=path)], key_map), key_map).freeze("timing"))


def with_pandas(path: Path) -> int:
    return len(pd.read_excel(path))


def measure(read: Callable[[Path], int], path: Path, count: int) -> tuple[float, float]:
    """Seconds, and megabytes added to the process's peak."""

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    before, start = peak(), time.perf_counter()
    if (found := read(path)) != count:
        raise RuntimeError(f"read {found} rows of {count}")
    return time.perf_counter() - start, peak() - before


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="in the xlsx; the largest csv has ten times as many")
    count = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        apart(make, path := Path(folder, "cases.xlsx"), count)
        seconds, pandas_seconds = (apart(measure, read, path, count)[0] for read in (ours, with_pandas))
        print(f"xlsx {count:>9,} rows  {seconds:5.1f} s, pandas {pandas_seconds:.1f} s", end="  ")
        print(f"ratio {seconds / pandas_seconds:.2f} (target: at most 2)")

        first = None
        for size in (count, 3 * count, 10 * count):
            apart(make, path := Path(folder, "cases.csv"), size)
            seconds, megabytes = apart(measure, ours, path, size)
            first = first or (seconds / size, max(megabytes, 1) / size)
            print(f"csv  {size:>9,} rows  {seconds:5.1f} s, {megabytes:5.0f} MB", end="  ")
            print(f"per row: time x{seconds / size / first[0]:.2f}, memory x{megabytes / size / first[1]:.2f}")


if __name__ == "__main__":
    main()
