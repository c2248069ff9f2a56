"""An organization's review and map, which are made once and then stored."""

from facetry.analysis.projection import project
from facetry.analysis.review import review
from facetry.storage import organizations
from facetry.storage.database import Transaction
from facetry.storage.indexes import open_corpus
from facetry.storage.organization_files import with_scorer, write_view
from facetry.workers.contract import Finished, Task
from facetry.workers.operations.records import finish, load_corpus, load_subject

_VIEWS = {"review": review, "map": project}


def make_view(task: Task) -> Finished:
    corpus, stored, kind = load_corpus(task), load_subject(task), task.job.kind
    task.progress(0.1, kind)
    opened = open_corpus(task.stores.objects, corpus.manifest)
    view = _VIEWS[kind](with_scorer(task.stores.objects, stored), opened)
    with task.writing() as draft:
        write_view(draft.path, view)

    def commit(tx: Transaction) -> None:
        task.stores.folders.discard(tx, organizations.set_view(tx, stored.record, kind, draft.id))

    return finish(corpus.revision, also=commit)
