import numpy as np
import pytest
from scipy import sparse

from facetry.analysis.mixture import PEOPLE_SHARES, Block, DocumentClamps, Mixture, fit_mixture
from facetry.analysis.polish import _left_out_scores, damped_blocks, polish
from facetry.text.linalg import indicator
from tests.analysis.planted import matches, themed_corpus


def random_problem(seed, n_documents=40, n_clusters=3):
    random = np.random.default_rng(seed)
    words, people = (
        sparse.csr_array(random.poisson(rate, (n_documents, size)).astype(np.float32))
        for rate, size in ((0.6, 25), (0.3, 6))
    )
    start = random.dirichlet(np.ones(n_clusters), n_documents).astype(np.float32)
    return [Block(words), Block(people, PEOPLE_SHARES)], start


def tokens_of(block, document):
    counts = block.counts[[document]].toarray()[0].astype(int)
    return np.repeat(np.arange(len(counts)), counts)


def step_token_by_token(blocks, mixture, posterior):
    """The paper's M-step and then its E-step, one occurrence at a time."""
    n_documents, n_clusters = posterior.shape
    scores = np.tile(np.log(posterior.mean(axis=0, dtype=float)), (n_documents, 1))
    parameters = []
    for block, old in zip(blocks, mixture.topics, strict=True):
        specific, general = np.zeros(old.specific.shape), np.zeros(old.general.shape)
        totals = np.zeros(n_clusters)
        for document, cluster in np.ndindex(posterior.shape):
            for token in tokens_of(block, document):
                own = old.share[cluster] * old.specific[token, cluster]
                is_specific = own / (own + (1 - old.share[cluster]) * old.general[token])
                specific[token, cluster] += posterior[document, cluster] * is_specific
                general[token] += posterior[document, cluster] * (1 - is_specific)
                totals[cluster] += posterior[document, cluster]
        share = np.clip(specific.sum(axis=0) / totals, *block.shares)
        specific, general = specific / specific.sum(axis=0), general / general.sum()
        for document in range(n_documents):
            for token in tokens_of(block, document):
                scores[document] += np.log(share * specific[token] + (1 - share) * general[token])
        parameters.append((share, specific, general))
    return parameters, np.exp(scores)


@pytest.mark.parametrize("n_steps", [0, 1, 6])
def test_a_vectorised_step_equals_one_taken_token_by_token(n_steps):
    blocks, start = random_problem(n_steps)
    mixture, posterior = Mixture.guess(blocks, start), start
    if n_steps:
        before = fit_mixture(blocks, start, max_iterations=n_steps, tolerance=0)
        mixture, posterior = before.mixture, before.posterior
    parameters, joint = step_token_by_token(blocks, mixture, posterior)

    after = fit_mixture(blocks, start, max_iterations=n_steps + 1, tolerance=0)

    for topics, expected in zip(after.mixture.topics, parameters, strict=True):
        for ours, theirs in zip(vars(topics).values(), expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-5)
    np.testing.assert_allclose(after.posterior, joint / joint.sum(axis=1)[:, None], atol=1e-4)
    assert after.log_likelihoods[-1] == pytest.approx(np.log(joint.sum(axis=1)).sum(), rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_likelihood_never_falls_and_the_shares_keep_their_bounds(seed):
    blocks, start = random_problem(seed, n_documents=80, n_clusters=2 + seed % 4)
    fit = fit_mixture(blocks, start, max_iterations=60, tolerance=0)

    history = np.array(fit.log_likelihoods)
    assert np.diff(history).min() >= 1e-6 * history[0]  # single precision
    assert history[-1] > history[0]
    for block, topics in zip(blocks, fit.mixture.topics, strict=True):
        low, high = block.shares
        assert low - 1e-6 <= topics.share.min() and topics.share.max() <= high + 1e-6


def test_running_out_of_iterations_is_reported():
    blocks, start = random_problem(0)
    assert not fit_mixture(blocks, start, max_iterations=2).converged
    assert fit_mixture(blocks, start, max_iterations=1000).converged


def test_verdicts_on_documents_bind():
    blocks, start = random_problem(1)
    free = fit_mixture(blocks, start).posterior.argmax(axis=1)
    rows = np.arange(len(free))
    confirmed = indicator(np.where(rows < 3, (free + 1) % 3, -1), 3)
    refused = indicator(np.where((rows >= 3) & (rows < 6), free, -1), 3)

    posterior = fit_mixture(blocks, start, DocumentClamps(confirmed, refused)).posterior

    np.testing.assert_array_equal(posterior[:3], confirmed[:3].toarray())
    assert posterior[refused.nonzero()].max() < 1e-12
    np.testing.assert_allclose(posterior.sum(axis=1), 1, atol=1e-5)


def test_a_confirmed_word_becomes_specific_and_a_refused_one_general():
    (words, _), start = random_problem(2)
    verdicts = sparse.coo_array(([1, -1], ([4, 7], [0, 0])), (25, 3))

    free, bound = (
        fit_mixture([block], start, max_iterations=5).mixture.topics[0].specific[:, 0]
        for block in (words, Block(words.counts, verdicts=verdicts))
    )

    assert bound[4] > 2 * free[4]
    assert bound[7] == 0 < free[7]


def test_a_documents_own_words_do_not_hold_it_in_a_cluster():
    # The first document's only word is in no other, so neither cluster has a claim on it.
    counts = sparse.csr_array(np.array([[3, 0, 0], [0, 3, 0], [0, 0, 3], [0, 0, 3]], np.float32))
    posterior = indicator(np.array([0, 0, 1, 1]), 2).toarray()
    scores = _left_out_scores(Block(counts, (0.5, 0.5)), posterior)
    assert scores[0, 0] == pytest.approx(scores[0, 1])
    assert scores[2, 1] > scores[2, 0]


def test_polishing_mends_a_spoiled_start_and_keeps_every_cluster():
    corpus, themes = themed_corpus([60, 60, 60])
    spoiled = np.where(np.arange(180) % 3 == 0, (themes + 1) % 3, themes)
    spoiled[1] = 3

    polished = polish(damped_blocks(corpus, 4), 12 * indicator(spoiled, 4).toarray(), 8)

    labels = polished.scores.argmax(axis=1)
    assert matches(labels, themes) > 0.98
    assert set(labels) == {0, 1, 2, 3}
