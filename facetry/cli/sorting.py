"""File in, result out: `discover`, `cluster`, `consensus` and `run`."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from facetry.cli import options
from facetry.cli.display import print_corpus
from facetry.cli.results import present
from facetry.client import Client, Corpus, Organization

Plan = tuple[str, dict[str, Any]]
"""An algorithm and its parameters."""


class Counts(click.ParamType):
    name = "auto|N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            counts = [
                part if part == "auto" else int(part) for part in value.replace(" ", "").split(",")
            ]
        except ValueError:
            self.fail(f"{value!r} is neither a number nor auto.", param, ctx)
        return counts if len(counts) > 1 else counts[0]


def _pairs(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> list[tuple[str, str]]:
    if faulty := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{faulty[0]!r} is not of the form {param.metavar}.")
    return [(name, rest) for name, _, rest in (value.partition("=") for value in values)]


def _clusters_option(help: str) -> options.Decorator:
    return click.option("-k", "--clusters", "--n-clusters", "n_clusters", type=Counts(), help=help)


_preset_option = click.option(
    "--preset", type=click.Choice(["default", "paper"]), help="paper runs the method as published."
)


def sorts_a_file(plan: Callable[..., Plan]) -> options.Command:
    """Upload FILE, run what `plan(corpus, reading, ...)` returns, and present the result."""

    @click.argument("file", type=options.input_path, required=False)
    @click.option("--corpus", "stored", metavar="ID", help="A stored corpus, in place of FILE.")
    @click.option(
        "--within",
        metavar="FIELD=VALUE",
        multiple=True,
        callback=_pairs,
        help="Only these documents. Repeatable. ORGANIZATION=CLUSTER, by ids, drills down.",
    )
    @click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
    @options.output_option
    @options.json_option
    @options.upload_options
    @options.with_client(stored=False)
    @wraps(plan)
    def command(
        client: Client,
        file: Path | None,
        stored: str | None,
        within: list[tuple[str, str]],
        seed: int,
        output: Path | None,
        as_json: bool,
        reading: dict[str, Any],
        **values: Any,
    ) -> None:
        if (file is None) == (stored is None):
            raise click.UsageError("Give either FILE or --corpus.")
        if file and output and output.exists() and output.samefile(file):
            raise click.UsageError("--output would overwrite FILE. Give it another name.")
        corpus = client.upload(file, **reading) if file else client.corpus(str(stored))
        if not as_json:
            print_corpus(corpus)
        algorithm, params = plan(corpus, reading, **values)
        found = corpus.run(algorithm, params, within=_scope(corpus, within), seed=seed)
        present(found, output, as_json, corpus)

    return command


@click.command()
@click.option("-n", "--dimensions", "--n-dimensions", "n_dimensions", type=int, help="[default: 4]")
@_clusters_option("Clusters in each dimension, or a list such as 4,2,2.  [default: auto]")
@click.option("--unlike", metavar="FIELD", multiple=True, help="A way that you know. Repeatable.")
@_preset_option
@sorts_a_file
def discover(corpus: Corpus, _: dict[str, Any], unlike: tuple[str, ...], **params: Any) -> Plan:
    """Find several different ways to sort a file or folder."""
    return "dimensions", params | {
        "unlike": [_organization(corpus, name) for name in unlike] or None
    }


@click.command()
@_clusters_option("[default: auto]")
@click.option("--confirmed", metavar="FIELD", help="Labels that bind, on a few rows or on many.")
@click.option("--start-from", metavar="FIELD", help="Labels to start from.")
@click.option(
    "--describe",
    metavar="NAME=WORDS",
    multiple=True,
    callback=_pairs,
    help="A cluster, described in words. Repeatable.",
)
@_preset_option
@sorts_a_file
def cluster(
    corpus: Corpus, _: dict[str, Any], describe: list[tuple[str, str]], **params: Any
) -> Plan:
    """Sort a file one way, guided by labels or words if you have them."""
    for name in ("confirmed", "start_from"):
        params[name] = params[name] and _organization(corpus, params[name])
    seeds = [{"name": name, "text": words} for name, words in describe]
    return "speclustering", params | {"seeds": seeds or None}


@click.command()
@_clusters_option("[default: auto]")
@click.option("--weight", "weights", type=float, multiple=True, help="One for each --organization.")
@click.option("--induction", type=click.Choice(["monothetic", "direct", "tf-projected"]))
@_preset_option
@sorts_a_file
def consensus(
    corpus: Corpus, reading: dict[str, Any], weights: tuple[float, ...], **params: Any
) -> Plan:
    """Merge two or more --organization fields into one scheme."""
    names = reading.get("organization", ())
    if len(names) < 2:
        raise click.UsageError("Give --organization at least twice.")
    organizations = [_organization(corpus, name) for name in names]
    return "consensus", params | {"organizations": organizations, "weights": weights or None}


@click.command()
@click.argument("algorithm")
@click.option(
    "-p", "--param", metavar="NAME=JSON", multiple=True, callback=_pairs, help="Repeatable."
)
@sorts_a_file
def run(corpus: Corpus, _: dict[str, Any], algorithm: str, param: list[tuple[str, str]]) -> Plan:
    """Run any installed algorithm."""
    return algorithm, {name: _json_or_text(value) for name, value in param}


def _json_or_text(value: str) -> Any:
    try:
        return json.loads(value)
    except ValueError:
        return value


def _organization(corpus: Corpus, name: str) -> Organization:
    """By its id, or as imported under that name, or else imported from that field now."""
    for known in corpus.organizations():
        same_name = known.name.strip().casefold() == name.strip().casefold()
        if known.id == name or (same_name and known.json["origin"] == "imported"):
            return known
    return corpus.organize(name)


def _scope(corpus: Corpus, pairs: list[tuple[str, str]]) -> dict[str, Any] | None:
    if not pairs:
        return None
    (name, *others), values = dict(pairs), [value for _, value in pairs]
    if others:
        raise click.UsageError("Every --within must name the same field or organization.")
    if any(known.id == name for known in corpus.organizations()):
        return {"organization": name, "clusters": values}
    return {"field": name, "values": values}
