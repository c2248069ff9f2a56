"""Run every `python` and `bash` block of the docs, page by page, as a reader would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from facetry.example import REVIEWS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|bash)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")

# Variables and functions carry over from one block to the next, as in a terminal.
SHELL = """set -aeo pipefail
[ ! -f .shell ] || . ./.shell
{code}
{{ export -p; declare -f; }} > .shell
"""


def page_id(page):
    return page.name


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=page_id)
def test_the_examples_run(page, embedded_service, tmp_path, monkeypatch):
    if missing := [name for name in ("curl", "jq") if not shutil.which(name)]:
        pytest.skip(f"{', '.join(missing)} not installed")
    shutil.copy(REVIEWS, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACETRY_URL", embedded_service.url)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        done = subprocess.run(
            ["bash", "-c", SHELL.format(code=code)], capture_output=True, text=True
        )
        assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=page_id)
def test_the_links_lead_somewhere(page):
    for path, anchor in LINK.findall(page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_plugin_guide_shows_the_example_as_it_is():
    example = (ROOT / "examples" / "bisecting" / "facetry_bisecting.py").read_text()
    assert example in (ROOT / "docs" / "plugins.md").read_text()
