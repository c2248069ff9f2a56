"""Commands on a service's jobs and algorithms."""

import click

from facetry.cli import options
from facetry.cli.display import print_json, print_table
from facetry.client import Client


@click.command()
@click.option(
    "--status", type=click.Choice(["queued", "running", "succeeded", "failed", "cancelled"])
)
@click.option("--corpus", metavar="ID")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True)
@options.json_option
@options.with_client(stored=True)
def jobs(client: Client, status: str | None, corpus: str | None, limit: int, as_json: bool) -> None:
    """List jobs."""
    found = [job.json for job in client.jobs(status, corpus, limit)]
    columns = ["id", "kind", "algorithm", "corpus", "status", "created_at"]
    rows = ([*(job[name] for name in columns), (job["error"] or {}).get("detail")] for job in found)
    print_json(found) if as_json else print_table([*columns, "error"], rows)


@click.command()
@click.argument("job")
@options.with_client(stored=True)
def cancel(client: Client, job: str) -> None:
    """Stop a job."""
    click.echo(client.job(job).cancel().refresh(wait=5).status)


@click.command()
@options.json_option
@options.with_client(stored=False)
def algorithms(client: Client, as_json: bool) -> None:
    """List the installed algorithms and their parameters."""
    found = client.algorithms()
    rows = (
        [
            each["name"],
            each["reason"] or each["description"].partition("\n")[0],
            ", ".join(each["params"].get("properties", ())),
        ]
        for each in found
    )
    print_json(found) if as_json else print_table(["name", "description", "parameters"], rows)
