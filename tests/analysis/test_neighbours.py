import numpy as np
from scipy import sparse

from facetry.analysis.islands import islands
from facetry.analysis.neighbours import vector_neighbours, word_neighbours
from facetry.analysis.ranking import largest_cells
from tests.analysis.planted import themed_corpus


def largest_by_sorting(table, n_cells):
    return np.maximum(np.sort(table, axis=1)[:, ::-1][:, :n_cells], 0)


def test_largest_cells_are_the_positive_ones_in_order():
    table = np.random.default_rng(0).normal(-1, 1, (50, 20)).astype(np.float32)
    found = largest_cells(sparse.csr_array(table), 3)
    expected = largest_by_sorting(table, 3)
    np.testing.assert_array_equal(found.data, expected[expected > 0])
    np.testing.assert_array_equal(found.data, table[found.tocoo().coords])


def test_on_a_small_corpus_both_searches_are_exact():
    weighted = themed_corpus([30, 30])[0].tfidf
    products = (weighted @ weighted.T).toarray()
    np.fill_diagonal(products, 0)
    for graph in (word_neighbours(weighted, 5), vector_neighbours(weighted.toarray(), 5)):
        np.testing.assert_allclose(graph.data, largest_by_sorting(products, 5).ravel(), atol=1e-6)
        np.testing.assert_allclose(graph.data, products[graph.tocoo().coords], atol=1e-6)


def test_only_groups_without_a_common_word_are_islands():
    assert islands(themed_corpus([40, 40], specific=0.9)[0].counts) is None
    corpus, themes = themed_corpus([100, 10], specific=1)
    assert len(set(zip(islands(corpus.counts), themes, strict=True))) == 2
