import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facetry.text.tokens import split_words, tokenize

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t STOP, 'friends'", ["don't", "stop", "friends"]),
        ("one<br /><br />two &amp; three", ["one", "two", "three"]),
        ("if a<b and c>d, R&D", ["if", "a", "b", "and", "c", "d", "r", "d"]),
        (
            "ÄRGER cafe\u0301 Café ｆｕｌｌ soft\u00adware",
            ["ärger", "café", "café", "full", "software"],
        ),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("مَرْحَبًا بِكُمْ", ["مَرْحَبًا", "بِكُمْ"]),
        ("酒店服务，房间干净", ["酒店", "服务", "房间", "干净"]),
        ("東京のホテル", ["東京", "の", "ホテル"]),
        ("ภาษาไทยง่าย", ["ภาษา", "ไทย", "ง่าย"]),
        ("nice👍🏽👍", ["nice", "👍", "👍"]),
        ("… !!! \x00", []),
    ],
)
def test_words_in_any_script(text, words):
    assert split_words(text) == words


@seeded
@given(st.text("abcXYZ019 éßЖж.,-_\n", max_size=60))
def test_the_scan_agrees_with_a_regular_expression(text):
    assert split_words(text) == re.findall(r"[^\W_]+", text.lower())


@seeded
@given(st.lists(st.text(max_size=30), max_size=6))
def test_a_text_scans_the_same_alone_and_among_others(texts):
    together = tokenize(pa.array(texts * 150, pa.large_string()))
    stream = together.stream
    for row, text in enumerate(texts, len(texts) * 149):
        own = stream.tokens[stream.offsets[row] : stream.offsets[row + 1]]
        assert stream.words.take(own[own > 0]).to_pylist() == split_words(text)
        assert together.lengths[row] == len(split_words(text))


def test_the_table_grows_for_text_of_all_new_words():
    words = [f"w{number}" for number in range(20_000)]
    assert split_words(" ".join(words)) == words
