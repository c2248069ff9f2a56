from itertools import product

import numpy as np
import pyarrow as pa
import pytest

from facetry.errors import InvalidInput
from facetry.plugins.conformance import example_texts
from facetry.settings import DEFAULT_ENCODER, Settings
from facetry.text.corpus import Corpus
from facetry.text.profile import ProfileSampler

LEGAL = (
    "This message is confidential and meant only for its addressee. If it reached you in error, "
    "tell the sender and delete it. Registered office 12."
)
GERMAN = [
    "Die Züge sind heute wieder zu spät gekommen und niemand hat uns informiert.",
    "Der Zug war sauber, und das Personal hat uns sehr freundlich geholfen.",
    "Wir haben lange auf die Züge gewartet, weil das Personal gestreikt hat.",
]


def profile_of(texts, encoder="none", **settings):
    sampler = ProfileSampler()
    sampler.add(pa.table({"text": list(texts)}))
    return sampler.profile(language=None, encoder=encoder, settings=Settings(**settings))


def test_a_language_brings_its_stop_words_and_stems():
    profile, _ = profile_of(GERMAN)
    assert profile.language == "de"
    assert Corpus.from_texts(GERMAN, profile).terms.terms == ["züge", "personal"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("这家酒店的服务很好，房间也很干净。", "zh"),
        ("このホテルの部屋はとても綺麗でした。", "ja"),
        ("12 34", None),
    ],
)
def test_other_scripts(text, language):
    assert profile_of([text])[0].language == language


@pytest.mark.parametrize(
    "footer", [f" {LEGAL}", f"\n\n{LEGAL}", "\n--\nKind regards\nThe helpdesk"]
)
def test_a_footer_leaves_the_features_as_they_were(footer):
    clean = example_texts()
    signed = [text + footer * (row % 3 == 0) for row, text in enumerate(clean)]
    profile, notices = profile_of(signed)
    assert notices
    assert (Corpus.from_texts(signed, profile).counts != Corpus.from_texts(clean).counts).nnz == 0
    assert Corpus.from_texts([footer], profile).lengths[0] > 0


def test_stock_phrases_are_no_boilerplate_though_their_footer_is():
    sentences = example_texts()[:24]
    texts = [f"{one} {other}" for one, other in product(sentences[:12], sentences[12:])]
    assert profile_of(texts)[0].boilerplate == []
    assert len(profile_of([f"{text} {LEGAL}" for text in texts])[0].boilerplate) == 3


def test_auto_encodes_only_short_english(encoder):
    texts = example_texts()
    assert profile_of(texts, "auto")[0].encoder == DEFAULT_ENCODER
    assert (
        profile_of(map(" ".join, zip(*[iter(texts)] * 5, strict=True)), "auto")[0].encoder is None
    )
    assert profile_of(GERMAN, "auto")[0].encoder is None


def test_a_vector_follows_meaning_and_not_its_neighbours(encoder):
    card, bank, soup = encoder.encode(["my card was declined", "the payment failed", "tasty soup"])
    assert card @ bank > card @ soup
    assert np.array_equal(encoder.encode(["a much longer text " * 40, "tasty soup"])[1], soup)


def test_without_a_model_words_do_and_a_notice_says_so(tmp_path):
    profile, notices = profile_of(example_texts(), "auto", encoder_folder=tmp_path)
    assert profile.encoder is None
    assert "words alone" in notices[0]


def test_only_listed_models_may_be_named():
    with pytest.raises(InvalidInput, match="no encoder 'someone/model'"):
        profile_of(GERMAN, "someone/model")
