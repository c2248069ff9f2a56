"""Facetry and a third party's plugin, installed outside the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from facetry.example import REVIEWS
from tests.deployments.deployment import environment

ROOT = Path(__file__).parents[1]
PLUGIN = ROOT / "examples" / "bisecting"
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=environment({}), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("install")
    run(*UV, "venv", "--python", sys.executable, cwd=home)
    shutil.copy(REVIEWS, home)
    return home


def install(home, *packages):
    pins = ["--constraint", ROOT / "requirements.lock", "--reinstall-package", "facetry"]
    run(*UV, "pip", "install", "--python", home / ".venv", *pins, *packages, cwd=home)


def facetry(home, *arguments):
    return json.loads(run(home / ".venv/bin/facetry", *arguments, "--json", cwd=home))


def test_from_a_wheel_with_the_example_plugin(home):
    run(*UV, "build", "--wheel", "--out-dir", home, cwd=ROOT)
    install(home, *home.glob("*.whl"), PLUGIN, "pytest")
    assert len(facetry(home, "discover", "reviews.csv")["organizations"]) >= 2
    assert list(home.glob(".venv/**/facetry/service/workbench/**/*.js"))

    (made,) = facetry(home, "run", "bisecting", "reviews.csv", "-p", "n_clusters=4")[
        "organizations"
    ]
    assert made["origin"] == "bisecting"
    assert [bool(cluster["keywords"]) for cluster in made["clusters"]] == [True] * 4
    shutil.copy(PLUGIN / "test_bisecting.py", home)
    assert " passed" in run(home / ".venv/bin/pytest", "test_bisecting.py", cwd=home)


def test_from_a_git_url(home):
    if not (ROOT / ".git").exists():
        pytest.skip("This copy is no git checkout.")
    install(home, f"git+{ROOT.as_uri()}")
    assert len(facetry(home, "discover", "reviews.csv")["organizations"]) >= 2
