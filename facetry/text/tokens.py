"""Texts as streams of numbered words, in any script."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from icu4py.breakers import WordBreaker

from facetry.text.buffers import read_only, strings_from_bytes, utf8_bytes
from facetry.text.parallel import in_chunks, kernel
from facetry.text.scan import BREAK, character_kinds, scan

# Thai, Lao, Burmese, Khmer, kana and Han are written without spaces.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f]"
_UNSPACED_SPAN = re.compile(f"{_UNSPACED}(?:{_UNSPACED}|[\u3000-\u303f\uff00-\uff0f])*")
# Prose brings a new word less often than this; the table grows for text that does not.
_BYTES_FOR_A_SLOT = 64


@dataclass(frozen=True)
class Stream:
    """Document `row` is `words[tokens[offsets[row]:offsets[row + 1]]]`."""

    words: pa.Array
    tokens: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lists(cls, lists: pa.Array, words: pa.Array) -> "Stream":
        offsets = lists.offsets.to_numpy().astype(np.int64, copy=False)
        return cls(words, read_only(lists.values.to_numpy()), read_only(offsets))


@dataclass(frozen=True)
class Tokens:
    stream: Stream
    lengths: np.ndarray
    fingerprints: np.ndarray
    """Equal for texts of the same words, whatever their spacing and punctuation."""


def tokenize(texts: pa.Array) -> Tokens:
    data, offsets = utf8_bytes(_with_spaces(texts))
    parts = in_chunks(lambda start, stop: _scan(data, offsets[start : stop + 1]), len(texts))
    words, numberings = merge_words([fold(part.stream.words) for part in parts])

    starts = np.cumsum([0, *(len(part.stream.tokens) for part in parts)])
    tokens = np.empty(starts[-1], np.int32)
    ends = [np.zeros(1, np.int64)]
    for part, numbering, start in zip(parts, numberings, starts, strict=False):
        own = part.stream.tokens
        renumber(own, numbering, tokens[start : start + len(own)])
        ends.append(part.stream.offsets[1:] + start)
    return Tokens(
        Stream(words, read_only(tokens), read_only(np.concatenate(ends))),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.fingerprints for part in parts]),
    )


def split_words(text: str) -> list[str]:
    stream = tokenize(pa.array([text], pa.large_string())).stream
    return stream.words.take(stream.tokens[stream.tokens != BREAK]).to_pylist()


def fold(words: pa.Array) -> pa.Array:
    """One spelling for forms that differ only in letter case or in how they were typed."""
    words = _rewrite(
        words,
        pc.invert(pc.string_is_ascii(words)),
        lambda rare: pc.replace_substring(
            pc.replace_substring(pc.utf8_normalize(rare, "NFKC"), "’", "'"), "\u00ad", ""
        ),
    )
    return pc.utf8_lower(words)


def merge_words(lists: list[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """The distinct words of several lists, and each list's numbers among them."""
    merged = pa.concat_arrays(lists).dictionary_encode()
    ends = np.cumsum([len(words) for words in lists])
    return merged.dictionary, np.split(merged.indices.to_numpy().copy(), ends[:-1])


@kernel
def renumber(tokens: np.ndarray, numbering: np.ndarray, out: np.ndarray) -> None:
    for at in range(len(tokens)):
        out[at] = numbering[np.uint32(tokens[at])]


def _scan(data: np.ndarray, offsets: np.ndarray) -> Tokens:
    n_bytes = int(offsets[-1] - offsets[0])
    tokens = np.empty(n_bytes, np.int32)  # pages that are never written cost nothing
    spellings = np.empty(n_bytes, np.uint8)
    rows = np.empty((len(offsets) - 1, 3), np.int64)
    n_slots = 1 << max(12, min(19, (n_bytes // _BYTES_FOR_A_SLOT).bit_length()))
    while True:
        slots = np.zeros((n_slots, 2), np.uint64)
        word_ends = np.empty(n_slots // 2, np.int64)
        n_words = scan(data, offsets, character_kinds(), slots, tokens, spellings, word_ends, rows)
        if n_words > 0:
            break
        n_slots *= 4
    ends = np.concatenate([[0], rows[:, 0]])
    words = strings_from_bytes(spellings, word_ends[: n_words + 1])
    return Tokens(Stream(words, tokens[: ends[-1]], ends), rows[:, 1].astype(np.int32), rows[:, 2])


def _with_spaces(texts: pa.Array) -> pa.Array:
    """Put spaces between the words of unspaced scripts, by ICU's dictionaries."""
    data, offsets = utf8_bytes(texts)
    if not _may_be_unspaced(data[offsets[0] : offsets[-1]]):
        return texts
    return _rewrite(
        texts,
        pc.match_substring_regex(texts, _UNSPACED),
        lambda unspaced: pa.array(
            [_UNSPACED_SPAN.sub(_spaced, text) for text in unspaced.to_pylist()], texts.type
        ),
    )


def _spaced(span: re.Match[str]) -> str:
    return f" {' '.join(WordBreaker(span[0], 'und'))} "


@kernel
def _may_be_unspaced(data: np.ndarray) -> bool:
    """Look for those scripts' first bytes, which is many times faster than the pattern."""
    found = 0
    for at in range(len(data) - 1):
        first = data[at]
        found |= (first == 0xE0) | (first == 0xE1) | ((first >= 0xE3) & (first <= 0xE9))
        found |= (first == 0xEF) & (data[at + 1] == 0xBD)
    return found != 0


def _rewrite(
    strings: pa.Array, chosen: pa.Array, rewrite: Callable[[pa.Array], pa.Array]
) -> pa.Array:
    if not chosen.true_count:
        return strings
    return pc.replace_with_mask(strings, chosen, rewrite(strings.filter(chosen)))
