"""The words (or people) of all shards as one list, and counts over any choice of documents."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from facetry.text import counting
from facetry.text.buffers import read_only
from facetry.text.counting import Lookup
from facetry.text.parallel import SMALLEST_CHUNK, thread_count, thread_map
from facetry.text.tokens import Stream, merge_words
from facetry.text.vocabulary import PAIR, Vocabulary, keys_of, positions_in

Result = TypeVar("Result")


@dataclass(frozen=True)
class Piece:
    """Some documents of one shard: one thread's work."""

    shard: int
    rows: np.ndarray
    places: np.ndarray
    """Where those documents stand in the selection."""


@dataclass(frozen=True)
class Selection:
    """Documents in a chosen order, each as a shard and a row of it."""

    shards: np.ndarray
    rows: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def pieces(self) -> Iterator[Piece]:
        # In stored order, a pass reads the mapped files from front to back.
        stored = np.argsort(self.shards.astype(np.int64) << 32 | self.rows)
        for places in np.split(stored, np.flatnonzero(np.diff(self.shards[stored])) + 1):
            n_pieces = max(1, min(thread_count(), len(places) // SMALLEST_CHUNK))
            for part in np.array_split(places, n_pieces) if len(places) else []:
                yield Piece(int(self.shards[part[0]]), self.rows[part], part)


class Lexicon:
    def __init__(self, streams: list[Stream]) -> None:
        self._streams = streams
        self.words, self._numberings = merge_words([stream.words for stream in streams])
        self._keys: dict[str | None, tuple[pa.Array, np.ndarray]] = {}
        self._lookups: WeakKeyDictionary[Vocabulary, Lookup] = WeakKeyDictionary()

    def keys(self, language: str | None) -> tuple[pa.Array, np.ndarray]:
        """The distinct keys, and each word's number among them."""
        if language not in self._keys:
            keys, (numbers,) = merge_words([keys_of(self.words, language)])
            self._keys[language] = keys, numbers
        return self._keys[language]

    def totals(self, selection: Selection) -> np.ndarray:
        """How often each word occurs."""

        def count(piece: Piece, stream: Stream) -> np.ndarray:
            own = np.zeros(len(stream.words), np.int32)
            counting.count_words(stream.tokens, stream.offsets, piece.rows, own)
            return own

        totals = np.zeros(len(self.words), np.int64)
        for piece, own in self._each(list(selection.pieces()), count):
            totals[self._numberings[piece.shard]] += own
        return totals

    def pair_codes(self, selection: Selection, parts: np.ndarray) -> np.ndarray:
        """`first << 32 | second` for every two adjacent words that both have a part."""

        def listed(piece: Piece, stream: Stream) -> np.ndarray:
            codes = np.empty(np.diff(stream.offsets)[piece.rows].sum() + 1, np.int64)
            own = parts[self._numberings[piece.shard]]
            return codes[
                : counting.list_pairs(stream.tokens, stream.offsets, piece.rows, own, codes)
            ]

        found = [codes for _, codes in self._each(list(selection.pieces()), listed)]
        return np.concatenate([np.zeros(0, np.int64), *found])

    def frequencies(self, selection: Selection, lookup: Lookup) -> np.ndarray:
        """How many documents have each column's term."""
        return self._tally(list(selection.pieces()), lookup)[0]

    def sizes(self, selection: Selection, lookup: Lookup) -> np.ndarray:
        """How many distinct terms each document has."""
        return self._tally(list(selection.pieces()), lookup)[1]

    def count(self, selection: Selection, vocabulary: Vocabulary) -> sparse.csr_array:
        lookup, pieces = self.lookup(vocabulary), list(selection.pieces())
        starts = np.concatenate([[0], np.cumsum(self._tally(pieces, lookup)[1], dtype=np.int64)])
        indices, data = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)

        def fill(piece: Piece, _: Stream) -> None:
            arguments = self._arguments(piece, lookup)
            counting.fill(*arguments, lookup.n_columns, starts[piece.places], indices, data)

        self._each(pieces, fill)
        indptr = starts.astype(np.int32) if starts[-1] < 2**31 else starts
        counts = sparse.csr_array((data, indices, indptr), (len(selection), len(vocabulary)))
        counts.has_canonical_format = True
        return counts

    def count_passages(
        self, selection: Selection, vocabulary: Vocabulary, n_passages: np.ndarray
    ) -> sparse.csr_array:
        """Like `count`, with each document cut evenly into so many consecutive rows."""
        owners = np.repeat(np.arange(len(selection)), n_passages)
        place = np.arange(len(owners)) - (np.cumsum(n_passages) - n_passages)[owners]
        shards, rows = selection.shards[owners], np.empty(len(owners), np.int64)
        cut = copy(self)  # shares the word list and its lookups
        cut._streams = list(self._streams)
        for shard in np.unique(shards):
            own, stream = np.flatnonzero(shards == shard), self._streams[shard]
            whole = selection.rows[owners[own], None]
            start, size = stream.offsets[whole], stream.offsets[whole + 1] - stream.offsets[whole]
            ends = place[own, None] + np.arange(2)
            bounds = start + size * ends // n_passages[owners[own], None]
            cut._streams[shard] = replace(stream, offsets=read_only(bounds.ravel()))
            rows[own] = 2 * np.arange(len(own))
        return cut.count(Selection(shards, rows), vocabulary)

    def lookup(self, vocabulary: Vocabulary) -> Lookup:
        if vocabulary in self._lookups:
            return self._lookups[vocabulary]
        keys, key_of_word = self.keys(vocabulary.language)
        columns = vocabulary.columns_of(keys)
        columns[columns < 0] = len(vocabulary)

        pair_columns = np.flatnonzero(vocabulary.is_pair)
        halves = pc.split_pattern(vocabulary.keys.take(pair_columns), PAIR).flatten()
        part_keys, (halves,) = merge_words([halves])
        self._lookups[vocabulary] = lookup = Lookup(
            columns[key_of_word],
            positions_in(keys, part_keys)[key_of_word] + 1,
            counting.pair_table(halves[::2] + 1, halves[1::2] + 1, pair_columns),
            len(vocabulary),
        )
        return lookup

    def _tally(self, pieces: list[Piece], lookup: Lookup) -> tuple[np.ndarray, np.ndarray]:
        sizes = np.zeros(sum(len(piece.rows) for piece in pieces), np.int32)

        def tally(piece: Piece, _: Stream) -> np.ndarray:
            frequencies = np.zeros(lookup.n_columns, np.int32)
            own = np.empty(len(piece.rows), np.int32)
            counting.tally(*self._arguments(piece, lookup), frequencies, own)
            sizes[piece.places] = own
            return frequencies

        found = (frequencies for _, frequencies in self._each(pieces, tally))
        return sum(found, np.zeros(lookup.n_columns, np.int32)), sizes

    def _arguments(self, piece: Piece, lookup: Lookup) -> tuple[np.ndarray, ...]:
        stream, numbering = self._streams[piece.shard], self._numberings[piece.shard]
        parts = lookup.parts[numbering] if len(lookup.pairs) else lookup.parts
        columns = lookup.columns[numbering]
        return stream.tokens, stream.offsets, piece.rows, columns, parts, lookup.pairs

    def _each(
        self, pieces: list[Piece], work: Callable[[Piece, Stream], Result]
    ) -> list[tuple[Piece, Result]]:
        return thread_map(lambda piece: (piece, work(piece, self._streams[piece.shard])), pieces)
