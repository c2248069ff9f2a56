"""Names for clusters and organizations that nobody has named."""

from facetry.analysis.organization import Cluster, Term

_SHOWN_CLUSTERS = 4


def cluster_name(keywords: list[Term], n_words: int = 3) -> str:
    chosen: list[str] = []
    for term, _ in keywords:
        if len(chosen) < n_words and not set(term.split()) & set(" ".join(chosen).split()):
            chosen.append(term)
    return ", ".join(chosen) or "(no words)"


def organization_name(clusters: list[Cluster]) -> str:
    n_words = 2 if len(clusters) <= 3 else 1
    names = [
        cluster.name if cluster.named else cluster_name(cluster.keywords, n_words)
        for cluster in clusters[:_SHOWN_CLUSTERS]
    ]
    n_more = len(clusters) - len(names)
    return " / ".join(names) + (f" and {n_more} more" if n_more else "")
