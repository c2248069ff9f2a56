"""Commands on stored corpora."""

from pathlib import Path
from typing import Any

import click

from facetry.cli import options
from facetry.cli.display import print_corpus, print_json, print_notices, print_table, shortened
from facetry.cli.results import present
from facetry.client import Client


@click.command()
@click.argument("file", type=options.input_path)
@click.option("--name", help="[default: the file's name]")
@options.upload_options
@options.json_option
@options.with_client(stored=True)
def upload(
    client: Client, file: Path, name: str | None, reading: dict[str, Any], as_json: bool
) -> None:
    """Store and index a file or folder."""
    corpus = client.upload(file, name=name, **reading)
    print_json(corpus.json) if as_json else print_corpus(corpus)


@click.command()
@click.argument("corpus")
@click.argument("file", type=options.input_path)
@click.option(
    "--on-existing",
    type=click.Choice(["error", "skip", "replace"]),
    default="error",
    show_default=True,
    help="What to do with an id that the corpus has.",
)
@options.file_options
@options.json_option
@options.with_client(stored=True)
def append(
    client: Client,
    corpus: str,
    file: Path,
    on_existing: Any,
    reading: dict[str, Any],
    as_json: bool,
) -> None:
    """Add a file's documents to a corpus."""
    grown = client.corpus(corpus)
    job = grown.append(file, on_existing, **reading)
    print_notices(job.result["notices"])
    print_json(grown.json) if as_json else print_corpus(grown)


@click.command()
@click.argument("corpus", required=False)
@options.json_option
@options.with_client(stored=True)
def corpora(client: Client, corpus: str | None, as_json: bool) -> None:
    """List the corpora, or one corpus's organizations."""
    if corpus:
        found = [each.json for each in client.corpus(corpus).organizations()]
        columns = ["id", "name", "origin", "parent", "strength", "created_at"]
    else:
        found = [each.json for each in client.corpora()]
        columns = ["id", "name", "status", "n_documents", "created_at"]
    print_json(found) if as_json else print_table(columns, ([f[c] for c in columns] for f in found))


@click.command()
@click.argument("corpus")
@click.argument("words", nargs=-1)
@click.option("--organization", metavar="ID")
@click.option("--cluster", metavar="ID", help="Only this cluster of --organization.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@options.json_option
@options.with_client(stored=True)
def search(
    client: Client, corpus: str, words: tuple[str, ...], as_json: bool, **filters: Any
) -> None:
    """Find documents by their words or their cluster."""
    found = client.corpus(corpus).documents(" ".join(words) or None, **filters)
    rows = ([document["id"], shortened(document["text"])] for document in found)
    print_json(found) if as_json else print_table(["id", "text"], rows)


@click.command()
@click.argument("corpus")
@click.argument("field")
@click.option("--name", help="[default: the field's name]")
@click.option("--separator", help="Splits a cell into several labels.")
@click.option("--by", type=click.Choice(["day", "week", "month", "year"]), help="Groups dates.")
@options.json_option
@options.with_client(stored=True)
def organize(client: Client, corpus: str, field: str, as_json: bool, **choices: Any) -> None:
    """Import a field's labels as an organization."""
    present([client.corpus(corpus).organize(field, **choices)], None, as_json)


@click.command()
@click.argument("kind", type=click.Choice(["corpus", "organization", "document"]))
@click.argument("id")
@click.option("--corpus", metavar="ID", help="The corpus that holds the document.")
@options.with_client(stored=True)
def delete(client: Client, kind: str, id: str, corpus: str | None) -> None:
    """Erase a corpus, an organization or a document."""
    if (kind == "document") != (corpus is not None):
        raise click.UsageError("--corpus goes with a document, and only with a document.")
    if corpus:
        client.corpus(corpus).delete_document(id)
    else:
        (client.corpus(id) if kind == "corpus" else client.organization(id)).delete()
