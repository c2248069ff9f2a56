"""The scikit-learn pipeline that a user would write by hand."""

import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer

CHARACTER_BIGRAMS = {"analyzer": "char", "ngram_range": (2, 2), "stop_words": None}


def latent(**words: Any) -> Pipeline:
    options = {"min_df": 2, "stop_words": "english", "sublinear_tf": True, "dtype": np.float32}
    vectorizer = TfidfVectorizer(**options | words)
    return make_pipeline(vectorizer, TruncatedSVD(100, random_state=0), Normalizer())


def pipeline(n_clusters: int, **words: Any) -> Pipeline:
    return make_pipeline(latent(**words), KMeans(n_clusters, random_state=0))


def fit_file(path: Path, n_clusters: int = 20) -> Pipeline:
    """From JSON Lines, which may be gzipped."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return pipeline(n_clusters).fit([json.loads(line)["text"] for line in lines])
