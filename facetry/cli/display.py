"""Results for a terminal. Users' text is never read as markup or as control codes."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click

from facetry.client import Corpus, Organization

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_SHOWN_KEYWORDS = 8
_SNIPPET = 110
# Below this, two halves of the words rarely agree on the split.
_WEAK = 0.15


def printable(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() and value != 1 else f"{value:,.2f}"
    if isinstance(value, int):
        return f"{value:,}"
    return _CONTROL.sub(" ", "" if value is None else str(value))


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SNIPPET else text[: _SNIPPET - 1].rstrip() + "…"


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2))


def heading(text: str) -> None:
    click.echo()
    click.secho(printable(text), bold=True)


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.secho(f"Note: {printable(notice)}", fg="yellow", err=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, name in enumerate(columns):
        is_number = any(isinstance(row[at], int | float) for row in rows)
        table.add_column(
            Text(printable(name)), justify="right" if is_number else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=160)).print(table)


def print_corpus(corpus: Corpus) -> None:
    facts = [f"{corpus.n_documents:,} documents", corpus.json["language"], corpus.json["encoder"]]
    click.echo(printable(f"{_tagged(corpus.name, corpus.id)}: {', '.join(filter(None, facts))}"))
    print_notices(corpus.notices)


def print_organization(organization: Organization, label: str = "") -> None:
    title = label + _tagged(organization.name, organization.id)
    if (strength := organization.strength) is not None:
        title += f"  (strength {strength:.2f}{', weak' if strength < _WEAK else ''})"
    heading(title)
    columns = ["cluster", "size", "keywords", "example"]
    rows = [
        [
            cluster.id,
            cluster.size,
            (f"{cluster.name}: " if json["named"] else "")
            + ", ".join(cluster.keywords[:_SHOWN_KEYWORDS] + cluster.people[:2]),
            shortened(cluster.examples[0]["snippet"]) if cluster.examples else "",
        ]
        for cluster, json in zip(organization.clusters, organization.json["clusters"], strict=True)
    ]
    if organization.n_unassigned:
        rows.append(["", organization.n_unassigned, "(in no cluster)", ""])
    print_table(columns, rows)
    if inputs := organization.explanation.get("inputs"):
        click.echo()
        shares = ([own["name"], own["n_documents"], own["agreement"], own["nmi"]] for own in inputs)
        print_table(["input", "documents", "agreement", "NMI"], shares)


def _tagged(name: str, id: str) -> str:
    """An id is of use only if the service outlives the command."""
    return f"{name} [{id}]" if click.get_current_context().meta.get("lasting") else name
