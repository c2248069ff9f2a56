"""Read {method, texts, sizes} on stdin and write {labels, seconds} to the first file that is named.

A method that ends in "minilm" finds the texts' vectors in the second.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

ANSWER, VECTORS = map(Path, sys.argv[1:])
Method = Callable[[list[str], list[int]], list[np.ndarray]]


def nrkmeans(features: str) -> Method:
    from clustpy.alternative import NrKmeans
    from sklearn.decomposition import PCA

    from benchmarks.baseline import latent

    def fit(texts: list[str], sizes: list[int]) -> list[np.ndarray]:
        vectors = latent().fit_transform(texts) if features == "lsa" else np.load(VECTORS)
        reduced = PCA(50, random_state=0).fit_transform(vectors).astype(float)
        # A last subspace with one cluster takes the noise, as ClustPy's docs advise.
        model = NrKmeans([*sizes, 1], n_init=3, random_state=0).fit(reduced)
        return list(model.labels_.T[: len(sizes)])

    return fit


def kmeans(_: str) -> Method:
    from sklearn.cluster import KMeans

    return lambda texts, sizes: [KMeans(sizes[0], random_state=0).fit_predict(np.load(VECTORS))]


def bertopic(variant: str) -> Method:
    from bertopic import BERTopic
    from sklearn.cluster import KMeans

    def fit(texts: list[str], sizes: list[int]) -> list[np.ndarray]:
        if variant == "defaults":
            return [np.array(BERTopic().fit_transform(texts)[0])]
        model = BERTopic(hdbscan_model=KMeans(sizes[0], random_state=0))
        return [np.array(model.fit_transform(texts, np.load(VECTORS))[0])]

    return fit


request = json.load(sys.stdin)
family, _, variant = request["method"].partition(":")
method = {"nrkmeans": nrkmeans, "kmeans": kmeans, "bertopic": bertopic}[family](variant)
start = time.perf_counter()  # after the imports, as Facetry is timed on a started service
labels = [found.tolist() for found in method(request["texts"], request["sizes"])]
ANSWER.write_text(json.dumps({"labels": labels, "seconds": time.perf_counter() - start}))
