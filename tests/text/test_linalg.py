import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from facetry.text import linalg


@pytest.fixture
def counts():
    return sparse.csr_array(np.random.default_rng(0).poisson(0.3, (700, 90)).astype(np.float32))


@pytest.mark.parametrize("width", [1, 3, 4, 21])
def test_products_equal_dense_ones(counts, width):
    random = np.random.default_rng(width)
    right, left = random.random((90, width)), random.random((700, width))
    assert np.allclose(linalg.product(counts, right), counts @ right, rtol=1e-4)
    assert np.allclose(linalg.transposed_product(counts, left), counts.T @ left, rtol=1e-4)
    membership = linalg.indicator(random.integers(-1, width, 700), width)
    assert np.array_equal(
        linalg.cluster_sums(counts, membership), (membership.T @ counts).toarray()
    )


def test_weighing_is_sublinear_tf_idf(counts):
    counts[0, counts.indices[0]] = 1000
    theirs = TfidfTransformer(sublinear_tf=True).fit(counts)
    ours = linalg.weigh(counts, theirs.idf_)
    assert np.allclose(ours.toarray(), theirs.transform(counts).toarray(), atol=1e-5)


def test_svd_recovers_a_matrix_of_low_rank():
    random = np.random.default_rng(0)
    dense = (random.standard_normal((300, 5)) @ random.standard_normal((5, 60))).astype(np.float32)
    left, values, right = linalg.truncated_svd(sparse.csr_array(dense), 5)
    assert np.allclose(values, np.linalg.svd(dense)[1][:5], rtol=1e-3)
    assert np.allclose(left * values @ right, dense, atol=1e-2)
