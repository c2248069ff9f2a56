"""A plugin runs on a corpus."""

from typing import Any

import numpy as np

from facetry.analysis.organization import Organization
from facetry.errors import InvalidInput
from facetry.plugins.contract import Context
from facetry.plugins.host import run_algorithm
from facetry.plugins.parameters import named_organizations
from facetry.plugins.registry import get_algorithm
from facetry.storage.documents import Documents
from facetry.storage.fields import positions_with, require_field
from facetry.storage.indexes import open_corpus
from facetry.storage.manifest import Manifest
from facetry.storage.organization_files import History, with_scorer
from facetry.storage.selection import positions_in
from facetry.workers.contract import Finished, Task
from facetry.workers.operations.records import (
    finish,
    load_corpus,
    load_organization,
    new_record,
    span,
    write_folder,
)


def run_algorithm_job(task: Task) -> Finished:
    request, corpus = task.job.payload, load_corpus(task)
    algorithm = get_algorithm(request["algorithm"])
    params = algorithm.Params().load(request["given"])
    inputs = {name: _input(task, name) for name in named_organizations(algorithm, params).values()}
    scope = request["within"] and _scope(task, corpus.manifest, request["within"])
    context = Context(seed=request["seed"], progress=span(task, 0.0, 0.98))
    opened = open_corpus(task.stores.objects, corpus.manifest)
    found = run_algorithm(algorithm, opened, context, params, inputs, scope, request["algorithm"])
    task.progress(0.98, "saving")
    history = History(within=request["within"])
    made = [new_record(task, corpus.revision, write_folder(task, each, history)) for each in found]
    return finish(corpus.revision, made, diagnostics=context.diagnostics, notices=context.notices)


def _input(task: Task, organization: str) -> Organization:
    return with_scorer(task.stores.objects, load_organization(task, organization))


def _scope(task: Task, manifest: Manifest, within: dict[str, Any]) -> np.ndarray:
    documents = Documents(task.stores.objects, manifest)
    if "field" in within:
        field = require_field(manifest, within["field"], "within.field")
        scope = positions_with(documents, field, within["values"])
    else:
        organization = load_organization(task, within["organization"]).organization
        scope = documents.visible(positions_in(organization, within["clusters"], "within.clusters"))
    if not len(scope):
        raise InvalidInput("empty_scope", "within: no document matches.")
    return scope
