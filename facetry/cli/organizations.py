"""Commands on stored organizations."""

import json
import sys
from pathlib import Path
from typing import IO, Any

import click

from facetry.cli import options
from facetry.cli.display import (
    heading,
    print_json,
    print_notices,
    print_organization,
    print_table,
    shortened,
)
from facetry.cli.results import present
from facetry.client import Client

_organization_argument = click.argument("organization")
_stored = options.with_client(stored=True)


@click.command()
@_organization_argument
@options.json_option
@_stored
def show(client: Client, organization: str, as_json: bool) -> None:
    """Print an organization's clusters."""
    found = client.organization(organization)
    print_json(found.json) if as_json else print_organization(found)


@click.command()
@_organization_argument
@options.json_option
@_stored
def review(client: Client, organization: str, as_json: bool) -> None:
    """List what is most worth a judgement."""
    found = client.organization(organization).review()
    if as_json:
        print_json(vars(found))
        return
    for title, rows, columns in (
        ("Documents", found.documents, ["id", "cluster", "alternative", "snippet"]),
        ("Keywords", found.keywords, ["cluster", "term"]),
        ("People", found.people, ["cluster", "person"]),
    ):
        if rows:
            heading(title)
            print_table(columns, ([shortened(row[name] or "") for name in columns] for row in rows))


@click.command()
@_organization_argument
@click.argument("feedback", type=click.File(encoding="utf-8-sig"))
@click.option("--refit/--no-refit", default=None, help="Whether other documents may move too.")
@click.option("--start", type=click.Choice(["simple", "joint"]))
@options.output_option
@options.json_option
@_stored
def refine(
    client: Client,
    organization: str,
    feedback: IO[str],
    output: Path | None,
    as_json: bool,
    **how: Any,
) -> None:
    """Apply FEEDBACK: a JSON list of items, in a file or on - (stdin)."""
    try:
        items = json.load(feedback)
    except ValueError as error:
        raise click.BadParameter(f"It is not JSON: {error}", param_hint="FEEDBACK") from error
    child = client.organization(organization).refine(
        items if isinstance(items, list) else [items], **how
    )
    present([child], output, as_json)
    if not as_json and (effects := child.effects):
        click.echo(f"\n{effects['moved']:,} documents moved.")
        print_notices(
            f"Item {item['index']}: {item['reason']}" for item in effects["items"] if item["reason"]
        )


@click.command()
@_organization_argument
@click.argument("texts", nargs=-1)
@options.json_option
@_stored
def assign(client: Client, organization: str, texts: tuple[str, ...], as_json: bool) -> None:
    """Sort new TEXTS, or the lines of stdin, without storing them."""
    lines = list(texts) or [line.rstrip("\r\n") for line in sys.stdin]
    found = client.organization(organization).assign(lines)
    rows = (
        [
            shortened(text),
            row["name"],
            row["confidence"],
            row["reason"] or ", ".join(item["term"] for item in row["evidence"]),
        ]
        for text, row in zip(lines, found, strict=True)
    )
    print_json(found) if as_json else print_table(["text", "cluster", "confidence", "why"], rows)


@click.command()
@_organization_argument
@click.option("--corpus", metavar="ID", help="Another corpus to sort into the same clusters.")
@options.output_option
@options.json_option
@_stored
def extend(
    client: Client, organization: str, corpus: str | None, output: Path | None, as_json: bool
) -> None:
    """Also sort the documents that were appended since."""
    present([client.organization(organization).extend(corpus)], output, as_json)


@click.command()
@_organization_argument
@click.argument("other")
@options.json_option
@_stored
def compare(client: Client, organization: str, other: str, as_json: bool) -> None:
    """Cross two organizations of one corpus."""
    found = client.organization(organization).compare(other)
    if as_json:
        print_json(found.json)
    elif not found.n_documents:
        click.echo("No document has a cluster in both.")
    else:
        lines = zip(found.rows, found.table, strict=True)
        print_table(["", *found.columns], ([name, *map(round, cells)] for name, cells in lines))
        click.echo(f"\n{found.n_documents:,} documents, NMI {found.nmi:.2f}, ARI {found.ari:.2f}")


@click.command()
@_organization_argument
@click.argument("output", type=options.OutputPath())
@click.option("--mapping", is_flag=True, help="Save a consensus's map from old clusters to new.")
@_stored
def export(client: Client, organization: str, output: Path, mapping: bool) -> None:
    """Save the rows as .csv, .xlsx, .jsonl or .parquet."""
    found = client.organization(organization)
    found.export_mapping(output) if mapping else found.export(output)


@click.command()
@_organization_argument
@click.argument("output", type=options.OutputPath(table=False))
@_stored
def report(client: Client, organization: str, output: Path) -> None:
    """Save one self-contained HTML page."""
    client.organization(organization).report(output)
