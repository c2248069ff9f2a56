"""Make clusters' lists of keywords and people show what users said of them."""

from dataclasses import replace

import numpy as np

from facetry.analysis.describe import N_KEYWORDS, N_PEOPLE, recount, redescribe
from facetry.analysis.feedback.cues import Finder
from facetry.analysis.feedback.memory import Memory
from facetry.analysis.naming import cluster_name
from facetry.analysis.organization import Cluster, Organization, Term
from facetry.text.corpus import Corpus


def describe_again(organization: Organization, corpus: Corpus, keep: list[str]) -> Organization:
    """`redescribe`, with enough terms in reserve to take the places of rejected ones."""
    if len(keep) == len(organization.clusters) and _examples_hold(organization):
        return apply_to_lists(recount(organization, corpus), corpus)
    verdicts = Memory.from_json(organization.memory).verdicts.values()
    rejections = [own.rejections() for own in verdicts]
    described = redescribe(
        organization,
        corpus,
        keep=keep,
        n_keywords=N_KEYWORDS + max((len(own.keywords) for own in rejections), default=0),
        n_people=N_PEOPLE + max((len(own.people) for own in rejections), default=0),
    )
    return apply_to_lists(described, corpus, keep)


def _examples_hold(organization: Organization) -> bool:
    examples = [
        (at, label) for label, own in enumerate(organization.clusters) for at in own.examples
    ]
    positions, labels = np.array(examples, np.int64).reshape(-1, 2).T
    membership = organization.assignments.membership(positions, len(organization.clusters))
    return bool(membership.toarray()[np.arange(len(labels)), labels].all())


def apply_to_lists(
    organization: Organization, corpus: Corpus, keep: list[str] | None = None
) -> Organization:
    """Rejected terms leave, and confirmed ones show. Given `keep`, other lists are cut to size."""
    memory = Memory.from_json(organization.memory)

    def judged(cluster: Cluster) -> Cluster:
        verdicts = memory.of(cluster.id)
        n_keywords, n_people = N_KEYWORDS, N_PEOPLE
        if keep is None or cluster.id in keep:
            n_keywords = max(n_keywords, len(cluster.keywords))
            n_people = max(n_people, len(cluster.people))
        keywords = _judged(cluster.keywords, "keyword", verdicts.keywords, corpus, n_keywords)
        people = _judged(cluster.people, "person", verdicts.people, corpus, n_people)
        name = cluster.name if cluster.named else cluster_name(keywords)
        return replace(cluster, name=name, keywords=keywords, people=people)

    return replace(organization, clusters=[judged(cluster) for cluster in organization.clusters])


def _judged(
    terms: list[Term], kind: str, verdicts: dict[str, bool], corpus: Corpus, size: int
) -> list[Term]:
    if not verdicts:
        return terms[:size]
    columns = Finder(corpus, [(kind, name) for name in [*verdicts, *dict(terms)]]).columns
    latest = {key: name for name, key in zip(verdicts, columns, strict=False)}
    listed = dict(zip(dict(terms), columns[len(verdicts) :], strict=True))
    kept = [term for term in terms if verdicts.get(latest.get(listed[term[0]], ""), True)][:size]

    shown = {listed[name] for name, _ in kept}
    missing = [name for key, name in latest.items() if verdicts[name] and key not in shown]
    # They take the last places, and never more than half of them.
    missing = missing[-(size // 2) :]
    lowest = kept[-1][1] if kept else 0.0
    kept.sort(key=lambda term: listed[term[0]] not in latest)
    kept = sorted(kept[: size - len(missing)], key=lambda term: -term[1])
    return kept + [(name, lowest) for name in missing]
