"""`facetry demo`: the three algorithms, one after another, on the bundled reviews."""

import click

from facetry.cli import options
from facetry.cli.display import (
    heading,
    print_corpus,
    print_notices,
    print_organization,
    print_table,
)
from facetry.client import Client, Corpus, Organization, feedback
from facetry.example import REVIEWS

_JUDGED = 20


@click.command()
@options.with_client(stored=False)
def demo(client: Client) -> None:
    """Discover, correct and merge, on 400 model-written reviews."""
    corpus = client.upload(REVIEWS)
    print_corpus(corpus)

    heading("DISCOVER: ways to sort them, found from the text alone")
    dimensions = corpus.discover()
    for number, dimension in enumerate(dimensions, 1):
        print_organization(dimension, f"{number}. ")

    tone = _correct(corpus, dimensions)

    heading("MERGE: two partial filing schemes and the first dimension, made into one")
    merged = corpus.consensus([corpus.organize("folder"), corpus.organize("tag"), dimensions[0]])
    print_organization(merged)
    print_notices(merged.job.result["notices"])

    heading("APPLY: new texts, sorted both ways")
    texts = [
        "The soup was cold and our waiter was rude.",
        "Superb bass, and the battery lasts days.",
    ]
    answers = zip(texts, merged.assign(texts), tone.assign(texts), strict=True)
    print_table(["text", "kind", "tone"], ([text, a["name"], b["name"]] for text, a, b in answers))


def _correct(corpus: Corpus, dimensions: list[Organization]) -> Organization:
    """Play a user who wants the reviews by tone, and answers from the `tone` column."""
    wanted = corpus.organize("tone")
    nearest = max(dimensions, key=lambda dimension: dimension.compare(wanted).nmi or 0)
    cluster_of = {
        match["other_name"]: match["cluster"] for match in nearest.compare(wanted).mapping
    }

    items = [feedback.rename(cluster, tone) for tone, cluster in cluster_of.items()]
    for doubtful in nearest.review().documents[:_JUDGED]:
        tone = corpus.document(doubtful["id"])["fields"]["tone"]
        items.append(feedback.document(cluster_of[tone], doubtful["id"]))
    corrected = nearest.refine(items)

    heading(f"CORRECT: name two clusters, and judge {_JUDGED} doubtful reviews by the tone column")
    print_organization(corrected)
    before, after = (each.compare(wanted).json["accuracy"] for each in (nearest, corrected))
    click.echo(f"\nAgreement with that column went from {before:.0%} to {after:.0%}.")
    return corrected
