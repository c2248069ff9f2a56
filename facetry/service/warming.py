"""Loads the kernels behind `assign` and search, so that their first caller does not wait."""

import gc
import time
from contextlib import suppress

import numpy as np

from facetry.analysis.describe import redescribe
from facetry.analysis.extending import place
from facetry.analysis.importing import import_labels
from facetry.errors import Unavailable
from facetry.storage import activity
from facetry.storage.database import Database
from facetry.text.corpus import Corpus

_TEXTS = ["a quiet room", "the room was quiet", "a late flight", "the flight was late"]
_POLL_SECONDS = 0.5


def warm_up(database: Database) -> None:
    """Only once a worker is ready: by then it has compiled them, and no first job is held up."""
    while not _has_worker(database):
        time.sleep(_POLL_SECONDS)
    corpus = Corpus.from_texts(_TEXTS)
    corpus.search("room")
    organization = redescribe(import_labels("", np.arange(1, 5), list("aabb")), corpus)
    assert organization.scorer is not None
    organization.scorer.evidence(corpus, place(organization, corpus).labels)
    # The libraries' objects live for good, and a large reply would have them searched many times.
    gc.freeze()


def _has_worker(database: Database) -> bool:
    with suppress(Unavailable), database.read() as tx:
        return bool(activity.ready_workers(tx))
    return False
