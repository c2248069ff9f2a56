"""Corpora as they really come, through both algorithms that start from text alone."""

import csv
from collections import Counter

import numpy as np
import pytest

from facetry.client import Client, JobFailed
from facetry.example import REVIEWS

with REVIEWS.open(encoding="utf-8", newline="") as file:
    ROWS = list(csv.DictReader(file))
TEXTS = [row["text"] for row in ROWS]
FOOTER = (
    "\n\nThis message and its attachments are confidential and may be privileged. If you are not "
    "the intended recipient, notify the sender at once and destroy every copy."
)


@pytest.fixture(params=["dimensions", "speclustering"])
def sort(request, embedded_service):
    with Client(embedded_service.url) as client:
        yield lambda texts, **params: client.upload(texts).run(request.param, params)


def clusters_of(organization):
    return [row["cluster"] for row in organization.assignments()]


def topic_purity(clusters):
    pairs = Counter(zip(clusters, (row["topic"] for row in ROWS), strict=False))
    return sum(count for _, count in pairs.most_common(4)) / len(ROWS)


def test_blanks_and_copies_distort_nothing(sort):
    found = sort([*TEXTS, "", None, *["no comment", "No comment."] * 100], n_clusters=4)[0]
    rows = found.assignments()
    assert [(row["cluster"], row["reason"]) for row in rows[400:402]] == [(None, "empty")] * 2
    assert len({row["cluster"] for row in rows[402:]}) == 1
    assert topic_purity(clusters_of(found)) > 0.9


def test_a_footer_changes_no_cluster(sort):
    signed = [text + FOOTER * (row % 5 < 2) for row, text in enumerate(TEXTS)]
    assert [*map(clusters_of, sort(signed))] == [*map(clusters_of, sort(TEXTS))]


def test_one_huge_document_captures_no_cluster(sort):
    huge = " ".join(f"invoice{number % 900} ledger total" for number in range(100_000))
    found = sort([*TEXTS, huge], n_clusters=4)[0]
    assert min(cluster.size for cluster in found.clusters) > 60
    assert topic_purity(clusters_of(found)) > 0.9


def test_groups_that_share_no_word_come_apart(sort):
    random = np.random.default_rng(0)
    texts = [
        " ".join(f"{stem}{number}" for number in random.integers(40, size=12))
        for stem in ["north"] * 150 + ["south"] * 20
    ]
    clusters = clusters_of(sort(texts, n_clusters=2)[0])
    assert clusters == [clusters[0]] * 150 + [clusters[-1]] * 20
    assert clusters[0] != clusters[-1]


def test_two_documents_get_a_cluster_each(sort):
    assert len(set(clusters_of(sort(TEXTS[:2], n_clusters=2)[0]))) == 2


def test_identical_documents_get_a_plain_message(sort):
    with pytest.raises(JobFailed, match="nothing to sort: 50 documents hold 1 different"):
        sort([TEXTS[0]] * 50)


def test_noise_is_weak_and_real_topics_are_not(sort):
    words = np.random.default_rng(0).permutation(" ".join(TEXTS).split())
    noise = [" ".join(part) for part in np.array_split(words, 400)]
    assert max(found.strength for found in sort(noise, n_clusters=4)) < 0.15
    assert sort(TEXTS, n_clusters=4)[0].strength > 0.3
