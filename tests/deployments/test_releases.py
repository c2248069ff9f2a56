"""The data folders of all releases so far must open, and answer as they did."""

import json
import tarfile
from importlib.metadata import version

import pytest

from tests.deployments import calls
from tests.deployments.record_release import KEY, RELEASES, assigned


def trimmed(now, then):
    """`now` without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: trimmed(now[name], then[name]) for name in now if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(trimmed, now, then))
    return now


def test_this_release_has_been_recorded():
    assert (RELEASES / f"{version('facetry')}.tar.xz").exists()


@pytest.mark.parametrize("release", sorted(RELEASES.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_stored_data_folder_still_works(deploy, tmp_path, release):
    data = tmp_path / "restored"
    with tarfile.open(release) as archive:
        archive.extractall(data, filter="data")
    answers = json.loads((data / "answers.json").read_text())
    with deploy(data=data).client(KEY) as http:
        for path, then in answers["read"].items():
            assert trimmed(calls.accepted(http.get(path)), then) == then, path
        for organization, clusters in answers["assigned"].items():
            assert assigned(http, organization) == clusters
            item = {"type": "describe", "cluster": "k1", "text": "flight seat"}
            refine = {"feedback": [item], "refit": True}
            job = http.post(f"/v1/organizations/{organization}/feedback", json=refine)
            calls.succeeded(http, calls.accepted(job)["id"])
        calls.succeeded(http, answers["queued"])
        erasure = http.delete(f"/v1/corpora/{answers['corpus']}/documents/r001")
        calls.succeeded(http, calls.accepted(erasure)["id"])
