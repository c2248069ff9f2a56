"""Choose a vocabulary from the words that some documents use."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from facetry.text.counting import Lookup, pair_table
from facetry.text.lexicon import Lexicon, Selection
from facetry.text.vocabulary import PAIR, Vocabulary

_LONGEST_WORD = 40
_UNSPACED_PAIR = "([\u0e00-\u0eff\u3040-\u9fff]) ([\u0e00-\u0eff\u3040-\u9fff])"


def is_meaningful(words: pa.Array) -> np.ndarray:
    """False for numbers, single letters and encoded noise."""
    lengths = pc.utf8_length(words).to_numpy()
    meaningful = (lengths > 1) & (lengths <= _LONGEST_WORD)
    meaningful &= ~pc.utf8_is_numeric(words).to_numpy(zero_copy_only=False)
    single = np.flatnonzero(lengths == 1)
    alone = pc.match_substring_regex(words.take(single), r"[\p{Han}\p{Hangul}\p{So}]")
    meaningful[single] = alone.to_numpy(zero_copy_only=False)
    return meaningful


def choose_words(
    lexicon: Lexicon, selection: Selection, language: str | None, eligible: np.ndarray
) -> Vocabulary:
    """Every key of an eligible word that those documents use."""
    keys, key_of_word = lexicon.keys(language)
    totals = lexicon.totals(selection)
    used = np.flatnonzero(eligible & (totals > 0))
    by_use = pc.sort_indices(
        pa.table({"total": totals[used], "word": lexicon.words.take(used)}),
        [("total", "descending"), ("word", "ascending")],
    )
    used = used[by_use.to_numpy()]
    chosen, commonest = np.unique(key_of_word[used], return_index=True)

    column_of_key = np.full(len(keys), len(chosen), np.int32)
    column_of_key[chosen] = np.arange(len(chosen))
    columns = column_of_key[key_of_word]
    lookup = Lookup(columns, columns, np.zeros((0, 2), np.int64), len(chosen))
    return Vocabulary(
        keys.take(chosen),
        lexicon.words.take(used[commonest]),
        lexicon.frequencies(selection, lookup),
        len(selection),
        language,
    )


def add_pairs(
    words: Vocabulary, lexicon: Lexicon, selection: Selection, sample: Selection, least: int
) -> Vocabulary:
    """Add the pairs of those words that `sample` has side by side at least `least` times."""
    columns = lexicon.lookup(words).columns
    parts = np.where(columns < len(words), columns + 1, 0).astype(np.int32)
    codes, totals = np.unique(lexicon.pair_codes(sample, parts), return_counts=True)
    first, second = np.divmod(codes[totals >= least], 1 << 32)

    pairs = pair_table(first, second, np.arange(len(first)))
    lookup = Lookup(np.full_like(parts, len(first)), parts, pairs, len(first))

    def joined(strings: pa.Array, separator: str) -> pa.Array:
        halves = strings.take(first - 1), strings.take(second - 1)
        return pc.binary_join_element_wise(*halves, pa.scalar(separator, strings.type))

    spellings = joined(words.spellings, " ")
    if not pc.all(pc.string_is_ascii(spellings)).as_py():
        spellings = pc.replace_substring_regex(spellings, _UNSPACED_PAIR, r"\1\2")
    return Vocabulary(
        pa.concat_arrays([words.keys, joined(words.keys, PAIR)]),
        pa.concat_arrays([words.spellings, spellings]),
        np.concatenate([words.frequencies, lexicon.frequencies(selection, lookup)]),
        words.n_documents,
        words.language,
    )


def commonest(vocabulary: Vocabulary, least: int, most: int) -> Vocabulary:
    """Up to `most` terms that `least` documents or more have, commonest first."""
    kept = np.flatnonzero(vocabulary.frequencies >= least)
    ranking = pc.sort_indices(
        pa.table({"frequency": vocabulary.frequencies[kept], "key": vocabulary.keys.take(kept)}),
        [("frequency", "descending"), ("key", "ascending")],
    )
    return vocabulary.select(kept[ranking.to_numpy()[:most]])
