"""Arrow arrays from Python values. `pyarrow.array` would import pandas, which takes longer than a small build."""

from array import array
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa


def text_array(texts: Sequence[str | None]) -> pa.Array:
    encoded = [text.encode(errors="replace") if text else b"" for text in texts]
    offsets = array("q", accumulate(map(len, encoded), initial=0))
    return _from_buffers(pa.large_string(), texts, offsets, b"".join(encoded))


def number_array(numbers: Sequence[float | None], *, whole: bool) -> pa.Array:
    values = np.array([0 if number is None else number for number in numbers], np.int64 if whole else np.float64)
    return _from_buffers(pa.int64() if whole else pa.float64(), numbers, values)


def _from_buffers(kind: pa.DataType, values: Sequence[object], *buffers: object) -> pa.Array:
    present = np.packbits(np.array([value is not None for value in values], bool), bitorder="little")
    return pa.Array.from_buffers(kind, len(values), [pa.py_buffer(buffer) for buffer in (present, *buffers)])
