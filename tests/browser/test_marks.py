"""The module that finds terms in a text, run in the browser that will run it."""

import random

import pytest

CALL = "async ([name, ...values]) => (await import('/workbench/lib/marks.js'))[name](...values)"


@pytest.fixture
def marks(bench, page):
    page.goto(bench.service.url)
    return lambda *call: page.evaluate(CALL, list(call))


def test_a_term_is_found_in_its_other_forms_but_not_inside_other_words(marks):
    cases = [
        ("We meet at Meetings, not for meat.", "meeting", ["meet", "Meetings"]),
        ("Disappoints; disappointing.", "disappointed", ["Disappoints", "disappointing"]),
        ("The art of the party artist", "art", ["art"]),
        ("A chart of the charges", "charge", ["charges"]),
        ("Not good, but good.", "not good", ["Not good"]),
        ("这家酒店很好", "酒店", ["酒店"]),
        ("a (b) c*", "(.*", []),
    ]
    for text, term, expected in cases:
        assert [text[start:end] for start, end in marks("findTerms", text, [term])] == expected


def test_a_passage_holds_a_lone_term_wherever_it_stands(marks):
    generator = random.Random(0)
    for _ in range(30):
        words = ["x" * generator.randint(1, 12) for _ in range(generator.randint(1, 300))]
        words.insert(generator.randint(0, len(words)), "needle")
        text = " ".join(words)
        start, end = marks("bestPassage", text, marks("findTerms", text, ["needle"]), 200)
        assert "needle" in text[start:end].split()
        assert end - start <= 230
