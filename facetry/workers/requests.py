"""How each kind of job is asked for: its payload, its turn on the corpus, and its queue.

The API imports this, so it loads none of the code that does the work.
"""

from dataclasses import asdict
from typing import Any

from facetry.settings import MIB
from facetry.storage.corpora import CorpusRecord
from facetry.storage.job import NewJob, Turn
from facetry.text.readers import ReadOptions

UPLOAD = "upload"
"""The name of the one file in an upload's folder."""

# Work under these sizes takes a few seconds at most, so it may use the interactive slot.
_SMALL_UPLOAD_BYTES = MIB // 2
SMALL_CORPUS = 5_000
_QUICK_TO_REFINE = 250_000


def upload_job(
    kind: str, corpus: str, folder: str, size: int, options: ReadOptions, params: dict[str, Any]
) -> NewJob:
    """`kind` is index or append."""
    return NewJob(
        kind,
        corpus,
        {"upload": folder, "options": asdict(options), "params": params},
        turn=Turn.ERASE if params.get("on_existing") == "replace" else Turn.CHANGE,
        interactive=size <= _SMALL_UPLOAD_BYTES,
        inputs=(folder,),
    )


def purge_job(corpus: CorpusRecord) -> NewJob:
    small = corpus.manifest.n_documents <= SMALL_CORPUS
    return NewJob("purge", corpus.id, turn=Turn.ERASE, interactive=small, subject=corpus.id)


def algorithm_job(corpus: CorpusRecord, request: dict[str, Any], *, built_in: bool) -> NewJob:
    """Nothing says how long a third party's plugin takes, so it never holds up feedback."""
    small = corpus.stored.n_documents <= SMALL_CORPUS if corpus.stored else corpus.small_upload
    return NewJob("algorithm", corpus.id, request, interactive=small and built_in)


def organization_job(
    kind: str, corpus: str, n_documents: int, organization: str, **params: Any
) -> NewJob:
    """Only `extend` is about appended documents, so only it waits for appends."""
    return NewJob(
        kind,
        corpus,
        {"params": {"organization": organization, **params}},
        turn=Turn.READ if kind == "extend" else Turn.SNAPSHOT,
        interactive=n_documents <= (SMALL_CORPUS if kind == "extend" else _QUICK_TO_REFINE),
        subject=organization,
    )
