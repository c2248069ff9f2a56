"""Sort more documents into an organization's clusters, leaving the earlier ones as they are."""

from dataclasses import replace

import numpy as np

from facetry.analysis.describe import redescribe
from facetry.analysis.feedback import apply_to_lists, forget
from facetry.analysis.organization import NO_CLUSTER, Assignments, Organization, Reason
from facetry.errors import Conflict
from facetry.text.corpus import Corpus


def place(organization: Organization, corpus: Corpus) -> Assignments:
    """One row for every document, by the organization's stored scorer."""
    if organization.scorer is None:
        raise Conflict("no_scorer", "This organization has no documents with words to learn from.")
    prediction = organization.scorer.predict(corpus)
    empty = corpus.lengths == 0
    return Assignments.of(
        corpus.positions,
        np.where(empty, NO_CLUSTER, prediction.labels),
        prediction.confidence,
        np.select([empty, prediction.unfamiliar], [Reason.EMPTY, Reason.UNFAMILIAR], Reason.NONE),
    )


def extend(
    organization: Organization, corpus: Corpus, same_corpus: bool, placed: Assignments
) -> Organization:
    """The child that covers `corpus`, given the rows that `place` made for its new documents."""
    earlier = organization.assignments
    if same_corpus:
        added = placed.select(~np.isin(placed.positions, earlier.positions))
        child = replace(organization, assignments=Assignments.joined([earlier, added]))
    else:
        # Positions mean other documents there.
        memory = forget(organization.memory, earlier.positions, ())
        child = replace(organization, assignments=placed, memory=memory, explanation={})
    # They are the same clusters, so they read the same.
    described = [cluster.id for cluster in organization.clusters if cluster.keywords]
    return apply_to_lists(redescribe(child, corpus, keep=described), corpus)
