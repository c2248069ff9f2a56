"""Uploading, listing and deleting corpora."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from marshmallow import RAISE

from facetry.schemas.common import MAX_NAME, PageQuery, WaitQuery
from facetry.schemas.corpora import Corpus, CorpusPage, Preview, PreviewQuery, UploadQuery
from facetry.service import uploads
from facetry.service.context import caller, created, stores, wait_for_job, workspace
from facetry.service.lookups import find_corpus
from facetry.service.paging import page, read_cursor
from facetry.service.presenting import Json, corpus_json
from facetry.service.routing import Blueprint
from facetry.storage import corpora, redaction
from facetry.storage.columns import new_id
from facetry.text.profile import check_encoder
from facetry.text.readers import preview

blueprint = Blueprint("corpora", "A corpus is documents, indexed once and used by many jobs.")


@blueprint.post("/corpora")
@blueprint.doc(requestBody=uploads.BODIES)
@blueprint.query(UploadQuery, unknown=RAISE)
@blueprint.response(202, Corpus)
def create_corpus(query: Json) -> Json:
    """Upload a corpus.

    Send JSON, a form with the field `file`, or a file's bytes: CSV, TSV, xlsx, JSON, JSON Lines,
    Parquet, plain text, mbox, eml, zip or tar, with or without gzip.
    """
    check_encoder(query.get("encoder", "auto"), stores().settings)
    corpus = new_id("c")
    with uploads.receiving(corpus, query) as upload:
        upload.check()
        name = query.get("name") or _stem(upload.filename) or "documents"
        with stores().database.write() as tx:
            indexing = replace(upload.job("index", query), revision=1)
            job = stores().jobs.submit(tx, indexing, workspace(), caller())
            corpora.add(tx, workspace(), corpus, name, job.id)
            created(tx, f"/v1/corpora/{corpus}", 202)
    return _awaited(corpus, query["wait"])


@blueprint.get("/corpora")
@blueprint.query(PageQuery)
@blueprint.response(200, CorpusPage)
def list_corpora(query: Json) -> Json:
    """List corpora.

    The newest come first.
    """
    (before,) = read_cursor(query)
    with stores().database.read() as tx:
        found = corpora.page(tx, workspace(), query["limit"] + 1, before or None)
    return page(found, query["limit"], corpus_json, lambda corpus: corpus.number)


@blueprint.get("/corpora/<corpus>")
@blueprint.query(WaitQuery)
@blueprint.response(200, Corpus)
def get_corpus(corpus: str, query: Json) -> Json:
    """Read a corpus."""
    return _awaited(corpus, query["wait"])


@blueprint.delete("/corpora/<corpus>")
@blueprint.response(204)
def delete_corpus(corpus: str) -> None:
    """Delete a corpus.

    Its organizations and files go with it, and its unfinished jobs are cancelled.
    """
    with stores().database.write() as tx:
        corpora.get(tx, workspace(), corpus)
        stores().jobs.drop_corpus(tx, corpus)
        redaction.blank_corpus(tx, corpus)
        corpora.remove(tx, corpus)


@blueprint.post("/previews")
@blueprint.doc(requestBody=uploads.BODIES)
@blueprint.query(PreviewQuery, unknown=RAISE)
@blueprint.response(200, Preview)
def preview_file(query: Json) -> Json:
    """Preview a file.

    Shows its first rows and the likely role of each column. Nothing is stored.
    """
    with TemporaryDirectory(prefix="facetry-") as folder:
        path = Path(folder) / "preview"
        _, options = uploads.save_body(path, query)
        return preview(path, options, query["limit"], stores().settings.limits)


def _awaited(corpus: str, seconds: float) -> Json:
    record = find_corpus(corpus)
    if record.status == "indexing" and seconds > 0:
        wait_for_job(record.job, seconds)
        record = find_corpus(corpus)
    return corpus_json(record)


def _stem(filename: str | None) -> str:
    return PurePosixPath((filename or "").removesuffix(".gz")).stem[:MAX_NAME]
