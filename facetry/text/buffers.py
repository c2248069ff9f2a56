"""Arrow strings as the plain arrays that kernels read."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest


def one_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def read_only(array: np.ndarray) -> np.ndarray:
    """Mapped arrays are read-only, and numba would compile a kernel again for writable ones."""
    view = array.view()
    view.flags.writeable = False
    return view


def utf8_bytes(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The texts' bytes end to end, and where each text starts, without a copy."""
    texts = texts.cast(pa.large_string())
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return read_only(np.frombuffer(data or b"", np.uint8)), read_only(starts)


def strings_from_bytes(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    return pa.LargeStringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data)
    )


def text_hashes(texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
    data, offsets = utf8_bytes(one_array(texts))
    view = data.data
    digests = [xxh3_64_intdigest(view[start:stop]) for start, stop in pairwise(offsets.tolist())]
    return np.array(digests, np.uint64)
