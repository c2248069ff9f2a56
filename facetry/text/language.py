"""Which languages a corpus is in, and their stop words and stems."""

from collections import Counter
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
import Stemmer

from facetry.text.english import ENGLISH_STOP_WORDS

# Short texts mislead the detector, so it votes on passages of about this many characters.
_PASSAGE = 300
_MOST_PASSAGES = 60
# A second language of this share would fill the keywords with its own stop words.
_NOTABLE_SHARE = 0.1


def detect_languages(texts: list[str]) -> list[str]:
    """ISO 639 codes, the main language first. Empty if no text has a letter."""
    import py3langid

    passages = [""]
    for text in texts:
        if len(passages[-1]) >= _PASSAGE:
            if len(passages) == _MOST_PASSAGES:
                break
            passages.append("")
        passages[-1] += " " + text[: 2 * _PASSAGE]
    votes = Counter(
        py3langid.classify(passage)[0] for passage in passages if any(map(str.isalpha, passage))
    )
    # The detector's longer codes are dialects and "no language", which have no word lists.
    ranked = [(code, count) for code, count in votes.most_common() if len(code) == 2]
    least = max(2, _NOTABLE_SHARE * votes.total())
    return [code for rank, (code, count) in enumerate(ranked) if rank == 0 or count >= least]


@cache
def stop_words(languages: tuple[str, ...]) -> pa.Array:
    import stopwordsiso

    words = stopwordsiso.stopwords([code for code in languages if code != "en"])
    if "en" in languages:
        words |= ENGLISH_STOP_WORDS
    return pa.array(sorted(words), pa.large_string())


def stems(words: pa.Array, language: str | None) -> pa.Array:
    """Each word's stem, or the word itself in a language with no stemmer."""
    try:
        # Each word comes once, so a cache would only cost.
        stemmer = Stemmer.Stemmer(language or "", maxCacheSize=0)
    except KeyError:
        return words
    stemmed = pa.array(stemmer.stemWords(words.to_pylist()), words.type)
    return pc.if_else(pc.equal(stemmed, ""), words, stemmed)
