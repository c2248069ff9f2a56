import csv
import json
import re

import pytest
from click.testing import CliRunner

from facetry.cli import main
from facetry.example import REVIEWS
from tests.deployments.processes import free_port


@pytest.fixture
def facetry(embedded_service):
    def run(*arguments, code=0, stdin=None, url=embedded_service.url):
        words = [*map(str, arguments), *(["--url", url] if url else [])]
        result = CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


def test_discover_saves_every_dimension_beside_the_files_own_columns(facetry, tmp_path):
    printed = facetry("discover", REVIEWS, "-k", "4,2", "-o", tmp_path / "out.csv")
    assert "strength" in printed
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows[:2]] == ["r001", "r002"]
    assert {"text", "tone"} < rows[0].keys()
    assert [len({row[f"dimension_{n}"] for row in rows}) for n in (1, 2)] == [4, 2]


def test_cluster_takes_labels_words_and_a_scope(facetry):
    (confirmed,) = facetry("cluster", REVIEWS, "--confirmed", "Tone", "--json")["organizations"]
    assert {cluster["name"] for cluster in confirmed["clusters"]} == {"pleased", "unhappy"}
    described = ["--describe", "air=flight seat", "--describe", "food=waiter dish"]
    scope = ["--within", "topic=flight", "--within", "topic=restaurant"]
    (found,) = facetry("cluster", REVIEWS, *described, *scope, "--json")["organizations"]
    assert [cluster["name"] for cluster in found["clusters"]] == ["air", "food"]
    assert found["n_unassigned"] == 200


def test_consensus_shows_each_input(facetry):
    printed = facetry("consensus", REVIEWS, "--organization", "folder", "--organization", "tag")
    assert re.search(r"agreement.*folder.*tag", printed, re.DOTALL)


def test_the_demo_chains_all_three(facetry):
    assert re.search("DISCOVER.*CORRECT.*MERGE.*APPLY", facetry("demo"), re.DOTALL)


def test_codes_and_markup_in_a_text_reach_the_terminal_as_text(facetry, tmp_path):
    (tmp_path / "odd.txt").write_text("[bold]plain[/oops] \x1b]0;title\x07 words\n")
    printed = facetry("search", facetry("upload", tmp_path / "odd.txt", "--json")["id"], "words")
    assert "[bold]plain[/oops]" in printed
    assert "\x1b" not in printed


def test_each_kind_of_failure_has_its_exit_code(facetry, tmp_path):
    assert "400 documents" in facetry("cluster", REVIEWS, "-k", 500, code=1)
    assert "must end in" in facetry("discover", REVIEWS, "-o", tmp_path / "out.pdf", code=2)
    assert "overwrite" in facetry("discover", REVIEWS, "-o", REVIEWS, code=2)
    assert "--url" in facetry("corpora", code=2, url=None)
    assert "No service answers" in facetry("corpora", code=3, url=f"http://127.0.0.1:{free_port()}")
