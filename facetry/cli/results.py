"""Print what a job made, and save its rows."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click

from facetry.cli.display import print_json, print_notices, print_organization, printable
from facetry.client import Corpus, Organization
from facetry.client.connection import save
from facetry.client.organization import export_format

_ROW_COLUMNS = ("cluster", "name", "confidence", "reason")
_BATCH = 5000


def present(
    organizations: list[Organization],
    output: Path | None,
    as_json: bool,
    corpus: Corpus | None = None,
) -> None:
    job = organizations[0].job
    if output:
        _save_rows(organizations, output)
    if as_json:
        found = {"job": job.json, "organizations": [each.json for each in organizations]}
        print_json(({"corpus": corpus.json} if corpus else {}) | found)
        return
    for number, organization in enumerate(organizations, 1):
        print_organization(organization, f"{number}. " if len(organizations) > 1 else "")
    print_notices(job.result["notices"])
    if output:
        click.echo(f"\nSaved {printable(output)}", err=True)


def _save_rows(organizations: list[Organization], output: Path) -> None:
    if len(organizations) == 1:
        organizations[0].export(output)
        return
    from facetry.text.exports import export_rows

    rows = _side_by_side(organizations)
    first = next(rows)
    rows = chain([first], rows)
    batches = iter(lambda: list(islice(rows, _BATCH)), [])
    save(export_rows(export_format(output), list(first), batches), output)


def _side_by_side(organizations: list[Organization]) -> Iterator[dict[str, Any]]:
    """Each document's own columns, then its cluster's name and confidence in each organization."""
    streams = [each.rows(fields=at == 0) for at, each in enumerate(organizations)]
    for rows in zip(*streams, strict=True):
        own = {name: value for name, value in rows[0].items() if name not in _ROW_COLUMNS}
        prefix = "dimension"
        while any(name.startswith(f"{prefix}_") for name in own):
            prefix = f"new_{prefix}"
        for number, row in enumerate(rows, 1):
            own[f"{prefix}_{number}"] = row["name"]
            own[f"{prefix}_{number}_confidence"] = row["confidence"]
        yield own
