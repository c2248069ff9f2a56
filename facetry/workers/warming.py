"""Tiny pieces of real work that load a new runner's libraries and compiled kernels.

`python -m facetry.workers.warming` does them all, which fills the cache of kernels on disk.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from facetry.analysis.feedback import apply_feedback
from facetry.analysis.organization import Organization
from facetry.analysis.projection import project
from facetry.analysis.review import review
from facetry.example import REVIEWS
from facetry.plugins.contract import Context
from facetry.plugins.host import run_algorithm
from facetry.plugins.registry import get_algorithm
from facetry.settings import Settings
from facetry.text.corpus import Corpus
from facetry.text.indexing import index_shard
from facetry.text.profile import ProfileSampler
from facetry.text.readers import DocumentReader, ReadOptions
from facetry.text.shard import Shard


def warm_up(settings: Settings) -> Iterator[None]:
    """Pauses after each piece, so that a job which arrives meanwhile waits for one at most."""
    corpus = _index_example(settings)
    yield
    facets = _run("dimensions", corpus, {"n_clusters": [3, 2]})
    yield
    (topics,) = _run("speclustering", corpus, {"n_clusters": 4})
    yield
    item = {"type": "describe", "cluster": topics.clusters[0].id, "text": "flight seat"}
    apply_feedback(topics, corpus, [item])
    review(topics, corpus)
    yield
    inputs = {"facet": facets[0], "topics": topics}
    _run("consensus", corpus, {"organizations": list(inputs)}, inputs)
    yield
    project(topics, corpus)


def _index_example(settings: Settings) -> Corpus:
    """By way of files: mapped arrays are read-only, and numba compiles apart for those."""
    reader = DocumentReader(REVIEWS, ReadOptions("csv"), Settings().limits)
    documents = pa.Table.from_batches(list(reader))
    documents = documents.append_column("position", pa.array(np.arange(1, len(documents) + 1)))
    sampler = ProfileSampler()
    sampler.add(documents)
    profile, _ = sampler.profile(language=None, encoder="none", settings=settings)
    shard = index_shard(documents, profile, settings)
    with tempfile.TemporaryDirectory(prefix="facetry-warm-") as folder:
        shard.write(Path(folder))
        return Corpus.open([Shard.open(Path(folder))], profile)


def _run(
    name: str, corpus: Corpus, given: dict[str, Any], inputs: dict[str, Organization] | None = None
) -> list[Organization]:
    algorithm = get_algorithm(name)
    return run_algorithm(algorithm, corpus, Context(), algorithm.Params().load(given), inputs)


if __name__ == "__main__":
    list(warm_up(Settings.from_environment()))
