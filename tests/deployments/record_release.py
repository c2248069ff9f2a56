"""Keep a data folder of this release, and the answers that it gives, for later releases to match.

Run `python -m tests.deployments.record_release` once for each release, and commit the archive.
"""

import json
import tarfile
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from facetry.storage.stores import Stores
from tests.deployments import calls
from tests.deployments.deployment import Deployment

RELEASES = Path(__file__).with_name("releases")
KEY = "the-key-of-a-test-fixture"
NEW_DOCUMENTS = {"documents": [{"text": row["text"]} for row in calls.reviews(5, start=300)]}


def fill(http):
    """Something of everything that is stored. Returns the corpus and its organizations."""
    corpus = calls.upload(http, calls.reviews(60), organization=["topic", "tag"], people="folder")
    path = f"/v1/corpora/{corpus}"

    def done(response):
        return calls.succeeded(http, calls.accepted(response)["id"])["result"]

    def found(algorithm, **params):
        job = calls.submit(http, corpus, algorithm, **params)
        return calls.succeeded(http, job)["result"]["organizations"]

    inputs = found("dimensions", n_clusters=[2]) + found("speclustering", n_clusters=4)
    found("consensus", organizations=inputs)
    item = {"type": "document", "cluster": "k1", "document": "r003", "belongs": True}
    (child,) = done(
        http.post(f"/v1/organizations/{inputs[-1]}/feedback", json={"feedback": [item]})
    )["organizations"]
    done(http.post(f"{path}/documents", json={"documents": calls.reviews(10, start=60)}))
    done(http.post(f"/v1/organizations/{child}/extend", json={}))
    done(http.delete(f"{path}/documents/r002"))
    return corpus, [each["id"] for each in http.get(f"{path}/organizations").json()["items"]]


def record(folder):
    with Deployment(folder, first_key=KEY, shard_documents=40, log_level="error") as service:
        corpus, organizations = fill(service.http)
        paths = [f"/v1/corpora/{corpus}{end}" for end in ("", "/documents", "/documents?q=flight")]
        for organization in organizations:
            paths += [f"/v1/organizations/{organization}{end}" for end in ("", "/assignments")]
        paths += [
            f"/v1/organizations/{organizations[-1]}/{view}?wait=60" for view in ("review", "map")
        ]
        paths += [f"/v1/jobs/{job['id']}" for job in service.http.get("/v1/jobs").json()["items"]]
        answers = {
            "corpus": corpus,
            "read": {path: calls.accepted(service.http.get(path)) for path in paths},
            "assigned": {each: assigned(service.http, each) for each in organizations},
        }
        service.api.stop()

        # With no worker, a job stays queued, as it might during an upgrade.
        service.api = service.start("api", "api", "--port", service.port)
        service.wait_for("/health")
        answers["queued"] = calls.submit(service.http, corpus, "speclustering", n_clusters=3)
    stores = Stores(service.settings)
    with closing(stores.database):
        stores.folders.collect()
    (service.data / "answers.json").write_text(json.dumps(answers))
    return service.data


def assigned(http, organization):
    answer = http.post(f"/v1/organizations/{organization}/assign", json=NEW_DOCUMENTS)
    return [row["cluster"] for row in calls.accepted(answer)["items"]]


if __name__ == "__main__":
    RELEASES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        data = record(scratch)
        with tarfile.open(RELEASES / f"{version('facetry')}.tar.xz", "w:xz") as archive:
            for name in ("records.sqlite", "objects", "answers.json"):
                archive.add(data / name, name)
