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
from facetry.client import Client, feedback
from facetry.example import REVIEWS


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

    heading('CORRECT: add a cluster "Luggage" to the first, described in three words')
    corrected = dimensions[0].refine([feedback.add("Luggage", "bag luggage suitcase")])
    print_organization(corrected)
    click.echo(f"\n{corrected.job.result['effects']['moved']} reviews moved.")

    heading("MERGE: that, and the file's two partial filing schemes, made into one")
    merged = corpus.consensus([corpus.organize("folder"), corpus.organize("tag"), corrected])
    print_organization(merged)
    print_notices(merged.job.result["notices"])

    heading("APPLY: new texts, sorted both ways")
    texts = [
        "The soup was cold and our waiter was rude.",
        "Superb bass, and the battery lasts days.",
    ]
    answers = zip(texts, merged.assign(texts), dimensions[1].assign(texts), strict=True)
    rows = ([text, kind["name"], other["name"]] for text, kind, other in answers)
    print_table(["text", "merged", "second dimension"], rows)
