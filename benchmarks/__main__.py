"""Run benchmarks, print their tables and, with --write, put them in the docs."""

import re
from contextlib import closing
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import ROOT, Bench
from benchmarks.peers.asking import Peers

QUICK = ["discovery", "clustering", "feedback", "calibration", "consensus", "speed"]
LONG = ["tucker", "interfaces", "scale", "formats", "workbench", "load", "chaos"]
PAGE = ROOT / "docs" / "benchmarks.md"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice([*QUICK, *LONG, "all"]))
@click.option("--url", help="A running service. By default an embedded one starts.")
@click.option("--seeds", default=3, show_default=True, help="Quality is the mean of so many.")
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' Python.")
@click.option("--cache", type=click.Path(path_type=Path), help="A folder for the peers' labels.")
@click.option("--write", is_flag=True, help="Replace those tables in docs/benchmarks.md.")
def main(
    folder: Path,
    names: tuple[str, ...],
    url: str | None,
    seeds: int,
    peers: Path | None,
    cache: Path | None,
    write: bool,
) -> None:
    """Measure Facetry on the corpora in FOLDER. With no names, the first six run."""
    images = PAGE.parent / "images" if write else None
    others = Peers(peers and peers.absolute(), cache and cache.absolute())
    with closing(Bench(folder, url, range(seeds), others, images)) as bench:
        for name in QUICK + LONG if "all" in names else names or QUICK:
            if name in LONG:
                bench.close()
            tables = import_module(f"benchmarks.{name}").run(bench)
            text = "\n\n".join(table.markdown() for table in tables)
            click.echo(text + "\n")
            if write:
                _write(name, text)


def _write(name: str, text: str) -> None:
    before, _, after = re.split(f"<!-- /?{name} -->", PAGE.read_text())
    PAGE.write_text(f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}")


if __name__ == "__main__":
    main()
