"""To and from Arrow arrays. `pyarrow.array` would import pandas, which takes longer than a small build."""

from array import array
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def text_array(texts: Sequence[str | None]) -> pa.Array:
    encoded = [text.encode(errors="replace") if text else b"" for text in texts]
    offsets = array("q", accumulate(map(len, encoded), initial=0))
    return _from_buffers(pa.large_string(), texts, offsets, b"".join(encoded))


def number_array(numbers: Sequence[float | None], *, whole: bool) -> pa.Array:
    values = np.array([0 if number is None else number for number in numbers], np.int64 if whole else np.float64)
    return _from_buffers(pa.int64() if whole else pa.float64(), numbers, values)


def beginnings(texts: pa.Array, width: int) -> NDArray[np.bytes_]:
    """The first bytes of each text of a `text_array`, with no Python object for each. Empty for a shorter text."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    found, long_enough = np.zeros(len(texts), f"S{width}"), np.diff(starts) >= width
    if long_enough.any():
        at_each_byte = np.ndarray(data.size - width + 1, found.dtype, data, strides=(1,))
        found[long_enough] = at_each_byte[starts[:-1][long_enough]]
    return found


def floats(numbers: pa.Array) -> NDArray[np.float64]:
    """Of a `number_array`, with 0 for a null."""
    (present, data), part = numbers.buffers(), slice(numbers.offset, numbers.offset + len(numbers))
    known = np.unpackbits(np.frombuffer(present, np.uint8), bitorder="little")[part] if present else True
    return np.where(known, np.frombuffer(data, np.float64)[part], 0.0)


def _from_buffers(kind: pa.DataType, values: Sequence[object], *buffers: object) -> pa.Array:
    present = np.packbits(np.array([value is not None for value in values], bool), bitorder="little")
    return pa.Array.from_buffers(kind, len(values), [pa.py_buffer(buffer) for buffer in (present, *buffers)])
