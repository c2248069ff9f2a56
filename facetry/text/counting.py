"""Kernels that count terms in a stream of tokens."""

from dataclasses import dataclass

import numpy as np

from facetry.text.parallel import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# Multiplying a single bit by this puts a different number in the top six bits for each bit.
_DE_BRUIJN = np.uint64(0x03F79D71B4CB0A89)
_BIT_OF = np.argsort([(int(_DE_BRUIJN) << bit) % 2**64 >> 58 for bit in range(64)])


@dataclass(frozen=True)
class Lookup:
    """From words to columns. A word or pair that is no term gets the spare column `n_columns`."""

    columns: np.ndarray
    parts: np.ndarray
    """Each word's number as half of a pair, or 0 if it is in none."""
    pairs: np.ndarray
    """A hash table of (pair code, column), or empty."""
    n_columns: int


def pair_table(first: np.ndarray, second: np.ndarray, columns: np.ndarray) -> np.ndarray:
    size = 1 << (3 * len(columns)).bit_length() if len(columns) else 0
    table = np.zeros((size, 2), np.int64)
    if size:
        _fill_table(table, first.astype(np.int64) << 32 | second, columns)
    return table


@kernel
def _slot(table: np.ndarray, code: int) -> int:
    mask = len(table) - 1
    slot = np.int64(np.uint64(code) * _GOLDEN >> np.uint64(32)) & mask
    while table[slot, 0] != code and table[slot, 0] != 0:
        slot = (slot + 1) & mask
    return int(slot)


@kernel
def _fill_table(table: np.ndarray, codes: np.ndarray, columns: np.ndarray) -> None:
    for pair in range(len(codes)):
        slot = _slot(table, codes[pair])
        table[slot, 0], table[slot, 1] = codes[pair], columns[pair]


@kernel
def _gather(
    tokens: np.ndarray,
    columns: np.ndarray,
    parts: np.ndarray,
    pairs: np.ndarray,
    counts: np.ndarray,
    seen: np.ndarray,
) -> int:
    """Count one document's terms, list them in `seen`, and return how many differ."""
    counts[-1] = 1  # the spare column never looks new, so the loop needs no branch
    n_seen = 0
    for token in tokens:
        column = np.uint32(columns[np.uint32(token)])
        seen[np.uint32(n_seen)] = column
        n_seen += counts[column] == 0
        counts[column] += 1
    if len(pairs):
        before = np.int64(0)
        for token in tokens:
            part = np.int64(parts[token])
            if before and part:
                slot = _slot(pairs, before << 32 | part)
                if pairs[slot, 0]:
                    seen[n_seen] = pairs[slot, 1]
                    n_seen += counts[pairs[slot, 1]] == 0
                    counts[pairs[slot, 1]] += 1
            before = part
    return n_seen


@kernel
def tally(
    tokens: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    parts: np.ndarray,
    pairs: np.ndarray,
    frequencies: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """How many distinct terms each row has, and how many rows have each term."""
    counts = np.zeros(len(frequencies) + 1, np.int32)
    seen = np.zeros(len(frequencies) + 1, np.int32)
    for at, row in enumerate(rows):
        own = tokens[offsets[row] : offsets[row + 1]]
        sizes[at] = _gather(own, columns, parts, pairs, counts, seen)
        for column in seen[: sizes[at]]:
            counts[np.uint32(column)] = 0
            frequencies[np.uint32(column)] += 1


@kernel
def _lowest_bit(bits: np.uint64) -> int:
    return int(_BIT_OF[(bits & (~bits + np.uint64(1))) * _DE_BRUIJN >> np.uint64(58)])


@kernel
def fill(
    tokens: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    parts: np.ndarray,
    pairs: np.ndarray,
    n_columns: int,
    starts: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
) -> None:
    """Write each row's counts from its start. Two levels of bitmap sort the columns on the way."""
    counts = np.zeros(n_columns + 1, np.int32)
    seen = np.zeros(n_columns + 1, np.int32)
    fine = np.zeros(n_columns // 64 + 1, np.uint64)
    coarse = np.zeros(n_columns // 4096 + 1, np.uint64)
    one = np.uint64(1)
    for at, row in enumerate(rows):
        own = tokens[offsets[row] : offsets[row + 1]]
        for column in seen[: _gather(own, columns, parts, pairs, counts, seen)]:
            fine[np.uint32(column >> 6)] |= one << np.uint64(column & 63)
            coarse[np.uint32(column >> 12)] |= one << np.uint64(column >> 6 & 63)
        out = np.uint64(starts[at])
        for high in range(len(coarse)):
            blocks, coarse[high] = coarse[high], 0
            while blocks:
                block = np.uint32(high << 6 | _lowest_bit(blocks))
                blocks &= blocks - one
                bits, fine[block] = fine[block], 0
                while bits:
                    found = np.uint32(block << 6 | _lowest_bit(bits))
                    bits &= bits - one
                    indices[out], data[out] = found, counts[found]
                    counts[found] = 0
                    out += one


@kernel
def count_words(
    tokens: np.ndarray, offsets: np.ndarray, rows: np.ndarray, totals: np.ndarray
) -> None:
    for row in rows:
        for token in tokens[offsets[row] : offsets[row + 1]]:
            totals[np.uint32(token)] += 1


@kernel
def list_pairs(
    tokens: np.ndarray, offsets: np.ndarray, rows: np.ndarray, parts: np.ndarray, codes: np.ndarray
) -> int:
    """Write the code of every two adjacent words that both have a part, and return how many."""
    n_codes = 0
    for row in rows:
        before = np.int64(0)
        for token in tokens[offsets[row] : offsets[row + 1]]:
            part = np.int64(parts[token])
            codes[n_codes] = before << 32 | part
            n_codes += int((before > 0) & (part > 0))
            before = part
    return n_codes
