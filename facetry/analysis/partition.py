"""The default clustering."""

from facetry.analysis.clustering import Clustering
from facetry.analysis.kmeans import kmeans
from facetry.analysis.scorer import fit_scorer
from facetry.analysis.spectral import RANK, spectral_space
from facetry.text.corpus import Corpus
from facetry.text.linalg import indicator


def cluster(corpus: Corpus, n_clusters: int | str, seed: int = 0) -> Clustering:
    sample = corpus.select(corpus.sample_rows(20_000, seed))
    n_clusters = min(len(sample), 8 if n_clusters == "auto" else int(n_clusters))
    labels = kmeans(
        spectral_space(sample, max(RANK, min(128, 2 * n_clusters))), n_clusters, seed
    ).labels
    scorer = fit_scorer(sample, indicator(labels, n_clusters))
    found = scorer.predict(corpus)
    return Clustering(found.labels, confidence=found.confidence, scorer=scorer)
