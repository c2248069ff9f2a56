"""Work on one organization: describing an import, and a round of feedback."""

from dataclasses import replace

from facetry.analysis.describe import redescribe
from facetry.analysis.feedback import apply_feedback
from facetry.storage import organizations
from facetry.storage.database import Transaction
from facetry.storage.indexes import open_corpus
from facetry.storage.organization_files import History, with_scorer
from facetry.workers.contract import Finished, Task
from facetry.workers.operations.records import (
    child_record,
    explain_again,
    finish,
    load_corpus,
    load_subject,
    span,
    write_folder,
)


def describe(task: Task) -> Finished:
    corpus, stored = load_corpus(task), load_subject(task)
    task.progress(0.1, "describing")
    opened = open_corpus(task.stores.objects, corpus.manifest)
    history = replace(stored.history, described=True)
    folder = write_folder(task, redescribe(stored.organization, opened), history)

    def commit(tx: Transaction) -> None:
        task.stores.folders.discard(tx, organizations.move(tx, stored.record, folder))

    return finish(corpus.revision, also=commit, organizations=[stored.record.id])


def feedback(task: Task) -> Finished:
    corpus, parent = load_corpus(task), load_subject(task)
    params = task.job.payload["params"]
    child, effects = apply_feedback(
        with_scorer(task.stores.objects, parent),
        open_corpus(task.stores.objects, corpus.manifest),
        params["feedback"],
        refit=params["refit"],
        start=params["start"],
        progress=span(task, 0.0, 0.95),
    )
    # Once a model has moved documents, the field no longer says where a new one belongs.
    field = None if effects["refit"] else parent.history.field
    history = History(params["feedback"], field, parent.history.within)
    folder = write_folder(task, explain_again(task, child), history)
    record = child_record(task, corpus.revision, folder, parent.record)
    return finish(corpus.revision, [record], effects=effects)
