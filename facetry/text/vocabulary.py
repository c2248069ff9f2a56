"""A list of terms that stands alone, so that it counts the same in any corpus and any year."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facetry.text.buffers import strings_from_bytes, utf8_bytes
from facetry.text.language import stems
from facetry.text.tokens import fold, merge_words, split_words

PAIR = "\x1f"
"""Joins the two keys of a pair of words."""
# Arrow hashes every term anew for each look-up. A kept dictionary is so many times slower for a
# key, but wins for the few keys of one new document.
_DICTIONARY_COST = 20


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Term `i` is column `i` of a matrix of counts."""

    keys: pa.Array
    """What words are matched by: their stems, if there is a `language`."""
    spellings: pa.Array
    frequencies: np.ndarray
    """How many documents had each term."""
    n_documents: int
    language: str | None

    @classmethod
    def of_text(cls, text: str, language: str | None) -> "Vocabulary":
        """The distinct words of one text."""
        words = pa.array(split_words(text), pa.large_string())
        keys, (numbers,) = merge_words([keys_of(words, language)])
        firsts = np.unique(numbers, return_index=True)[1]
        return cls(keys, words.take(firsts), np.ones(len(keys), np.int32), 1, language)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def terms(self) -> list[str]:
        """Each term as people most often wrote it."""
        return self.spellings.to_pylist()

    @cached_property
    def is_pair(self) -> np.ndarray:
        return pc.match_substring(self.keys, PAIR).to_numpy(zero_copy_only=False)

    @property
    def idf(self) -> np.ndarray:
        return (np.log((1 + self.n_documents) / (1 + self.frequencies)) + 1).astype(np.float32)

    def find(self, text: str) -> list[int]:
        """The columns of those words of a text that are terms, without repeats."""
        columns = self.columns_of(Vocabulary.of_text(text, self.language).keys)
        return columns[columns >= 0].tolist()

    def find_name(self, name: str) -> int | None:
        """The column of a person, whose name is one term."""
        column = self.columns_of(keys_of(pa.array([name], pa.large_string()), None))[0]
        return int(column) if column >= 0 else None

    def columns_of(self, keys: pa.Array) -> np.ndarray:
        """Each key's column, or -1."""
        if len(keys) > len(self) // _DICTIONARY_COST:
            return positions_in(keys, self.keys)
        return np.array([self._columns.get(key, -1) for key in keys.to_pylist()], np.int32)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self.keys.to_pylist())}

    def counts_like(self, other: "Vocabulary") -> bool:
        return self is other or (self.language == other.language and self.keys.equals(other.keys))

    def select(self, columns: Sequence[int] | np.ndarray) -> "Vocabulary":
        """Those columns, given as numbers or as a mask."""
        chosen = np.arange(len(self))[columns]
        return Vocabulary(
            self.keys.take(chosen),
            self.spellings.take(chosen),
            self.frequencies[chosen],
            self.n_documents,
            self.language,
        )

    def extended(self, other: "Vocabulary") -> "Vocabulary":
        """These terms, then those of `other` that are new."""
        new = other.select(self.columns_of(other.keys) < 0)
        return Vocabulary(
            pa.concat_arrays([self.keys, new.keys]),
            pa.concat_arrays([self.spellings, new.spellings]),
            np.concatenate([self.frequencies, new.frequencies]),
            self.n_documents,
            self.language,
        )

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        arrays = {"frequencies": self.frequencies}
        for name, strings in (("keys", self.keys), ("spellings", self.spellings)):
            data, offsets = utf8_bytes(strings)
            arrays[name] = data[offsets[0] : offsets[-1]]
            arrays[f"{name}_offsets"] = offsets - offsets[0]
        return {"n_documents": self.n_documents, "language": self.language}, arrays

    @classmethod
    def unpack(cls, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Vocabulary":
        return cls(
            strings_from_bytes(arrays["keys"], arrays["keys_offsets"]),
            strings_from_bytes(arrays["spellings"], arrays["spellings_offsets"]),
            arrays["frequencies"],
            facts["n_documents"],
            facts["language"],
        )


def keys_of(words: pa.Array, language: str | None) -> pa.Array:
    """Stems of scanned words; with no language, also fit for names that were never scanned."""
    if language:
        return stems(words, language)
    return pc.utf8_trim_whitespace(pc.replace_substring(fold(words), PAIR, " "))


def positions_in(values: pa.Array, known: pa.Array) -> np.ndarray:
    """Where each value stands in `known`, or -1."""
    return pc.index_in(values, value_set=known).fill_null(-1).to_numpy().astype(np.int32)
