"""All the shards of one revision of a corpus, which every view of it shares."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from facetry.text.language import stop_words
from facetry.text.lexicon import Lexicon, Selection
from facetry.text.profile import Profile
from facetry.text.shard import Shard
from facetry.text.terms import is_meaningful
from facetry.text.vocabulary import keys_of


class Index:
    """Documents are numbered here in stored order, shard after shard."""

    def __init__(self, shards: list[Shard], profile: Profile) -> None:
        self.shards = shards
        self.profile = profile
        self.positions = np.concatenate([shard.positions for shard in shards])
        self.fingerprints = np.concatenate([shard.fingerprints for shard in shards])
        self.lengths = np.concatenate([shard.lengths for shard in shards])
        self._starts = np.cumsum([0, *(len(shard.positions) for shard in shards)])
        self.embedding_size = max(
            0 if shard.embeddings is None else shard.embeddings.shape[1] for shard in shards
        )

    @cached_property
    def words(self) -> Lexicon:
        return Lexicon([shard.words for shard in self.shards])

    @cached_property
    def people(self) -> Lexicon:
        return Lexicon([shard.people for shard in self.shards])

    @cached_property
    def is_meaningful(self) -> np.ndarray:
        return is_meaningful(self.words.words)

    def is_stop_word(self, stem: bool) -> np.ndarray:
        """With `stem`, also the words that would be counted together with a stop word."""
        languages = (self.profile.language or "en", *self.profile.other_languages)
        language = self.profile.language if stem else None
        keys, key_of_word = self.words.keys(language)
        listed = pc.is_in(keys, value_set=keys_of(stop_words(languages), language))
        return listed.to_numpy(zero_copy_only=False)[key_of_word]

    def text_order(self) -> np.ndarray:
        """Every document, in an order that only their contents decide."""
        if not self.embedding_size:
            return np.argsort(self.fingerprints, kind="stable")
        # Texts of the same words can still differ to the encoder, by their punctuation.
        leading = [
            shard.embeddings[:, :4].sum(axis=1, dtype=np.float32)
            for shard in self.shards
            if shard.embeddings is not None
        ]
        return np.lexsort((np.concatenate(leading), self.fingerprints))

    def locate(self, documents: np.ndarray) -> Selection:
        shards = np.searchsorted(self._starts, documents, "right") - 1
        return Selection(shards, documents - self._starts[shards])

    def embeddings(self, selection: Selection) -> np.ndarray:
        vectors = np.zeros((len(selection), self.embedding_size), np.float32)
        for piece in selection.pieces():
            stored = self.shards[piece.shard].embeddings
            if stored is not None:
                vectors[piece.places] = stored[piece.rows]
        return vectors
