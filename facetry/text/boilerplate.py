"""Find the footers and signatures that a corpus repeats, and blank them before indexing.

Only hashes are kept, so a profile holds no document's text.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from facetry.text.buffers import strings_from_bytes, utf8_bytes
from facetry.text.parallel import kernel

# A passage in fewer documents is more likely a quoted thread, which does belong together.
_FEWEST_DOCUMENTS = 8
_SMALLEST_SHARE = 0.02
# About fifteen words. People repeat shorter sentences by chance, and mean them.
_PASSAGE_LETTERS = 80
# In a corpus of stock phrases everything repeats, so boilerplate must repeat this much more.
_ABOVE_USUAL = 3
# Two sentences are one passage if the second follows the first this often.
_LINKED_SHARE = 0.8


@dataclass(frozen=True)
class _Sentences:
    """Every sentence or line of some texts, in order."""

    document: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    digest: np.ndarray
    letters: np.ndarray
    opens_line: np.ndarray


def find_boilerplate(texts: pa.Array) -> list[int]:
    """Hashes of the boilerplate sentences in a sample of distinct texts."""
    sentences = _split(texts)
    if not len(sentences.digest):
        return []
    document, digest = sentences.document, sentences.digest
    spread = _documents_with(digest, document)
    firsts = np.flatnonzero(np.diff(document, prepend=-1))
    usual = np.median(np.minimum.reduceat(spread, firsts))
    least = max(_FEWEST_DOCUMENTS, _SMALLEST_SHARE * len(texts), _ABOVE_USUAL * usual)

    suspect = _in_long_passage(sentences, spread) | _in_signature(sentences, spread >= least)
    confirmed = _documents_with(digest[suspect], document[suspect]) >= least
    return np.unique(digest[suspect][confirmed]).tolist()


def remove_boilerplate(texts: pa.Array, boilerplate: list[int]) -> pa.Array:
    """Blank those sentences, except in a text that has no others."""
    if not boilerplate:
        return texts
    sentences = _split(texts)
    listed = np.isin(sentences.digest, boilerplate)
    has_own_words = np.bincount(sentences.document[~listed], minlength=len(texts)) > 0
    removed = listed & has_own_words[sentences.document]
    data, offsets = utf8_bytes(texts)
    data = data[offsets[0] : offsets[-1]].copy()
    _blank(data, sentences.start[removed] - offsets[0], sentences.stop[removed] - offsets[0])
    return strings_from_bytes(data, offsets - offsets[0])


def _documents_with(digest: np.ndarray, document: np.ndarray) -> np.ndarray:
    """For each item, how many documents hold its digest."""
    _, number = np.unique(digest, return_inverse=True)
    pairs = np.unique(number << 32 | document)
    return np.bincount(pairs >> 32)[number]


def _in_long_passage(sentences: _Sentences, spread: np.ndarray) -> np.ndarray:
    document, digest = sentences.document, sentences.digest
    together = _documents_with(digest[:-1] * 31 + digest[1:], document[1:])
    linked = together >= _LINKED_SHARE * np.maximum(spread[:-1], spread[1:])
    passage = np.cumsum(np.concatenate([[0], ~(linked & (document[:-1] == document[1:]))]))
    return np.bincount(passage, sentences.letters)[passage] >= _PASSAGE_LETTERS


def _in_signature(sentences: _Sentences, repeated: np.ndarray) -> np.ndarray:
    """The whole lines that end a text, if every sentence in them is a repeated one."""
    document, order = sentences.document, np.arange(len(repeated))
    last_own = np.full(document[-1] + 1, len(order))
    last_own[document[~repeated]] = -1
    np.maximum.at(last_own, document[~repeated], order[~repeated])
    opens = (order > last_own[document]) & (sentences.opens_line == 1)
    first_line = np.full(len(last_own), len(order))
    np.minimum.at(first_line, document[opens], order[opens])
    return order >= first_line[document]


def _split(texts: pa.Array) -> _Sentences:
    data, offsets = utf8_bytes(texts)
    found = np.empty(((offsets[-1] - offsets[0]) // 16 + len(texts), 6), np.int64)
    n_sentences = _find_sentences(data, offsets, found)
    if n_sentences > len(found):
        found = np.empty((n_sentences, 6), np.int64)
        _find_sentences(data, offsets, found)
    return _Sentences(*found[:n_sentences].T)


@kernel
def _find_sentences(data: np.ndarray, offsets: np.ndarray, found: np.ndarray) -> int:
    """Fill as many rows as fit. A hash skips digits and spacing, which vary within a footer."""
    n_found = 0
    for document in range(len(offsets) - 1):
        start, end = offsets[document], offsets[document + 1]
        digest, letters, opens_line = 0, 0, 1
        for at in range(start, end):
            byte = data[at]
            if byte >= 128 or 97 <= byte | 32 <= 122:
                digest = (digest ^ (byte | 32)) * 0x100000001B3
                letters += 1
                ends = byte == 0x82 and data[at - 1] == 0x80 and data[at - 2] == 0xE3  # 。
            else:
                stop = byte == 46 or byte == 33 or byte == 63
                ends = byte == 10 or (stop and at + 1 < end and data[at + 1] == 32)
            if not ends and at + 1 < end:
                continue
            if letters:
                if n_found < len(found):
                    row = found[n_found]
                    row[0], row[1], row[2] = document, start, at + 1
                    row[3], row[4], row[5] = digest, letters, opens_line
                n_found += 1
                opens_line = 0
            opens_line |= byte == 10
            start, digest, letters = at + 1, 0, 0
    return n_found


@kernel
def _blank(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> None:
    for span in range(len(starts)):
        for at in range(starts[span], stops[span]):
            data[at] = 32
