"""Short ways to put work through a service."""

import csv
import itertools

import psutil

from facetry.example import REVIEWS
from tests.deployments.processes import until


def reviews(count=40, start=0):
    with REVIEWS.open(encoding="utf-8") as file:
        return list(itertools.islice(csv.DictReader(file), start, start + count))


def accepted(response):
    assert response.status_code in (200, 201, 202), response.text
    return response.json()


def upload(http, documents=None, **options):
    """The id of a new, ready corpus."""
    body = {"documents": documents or reviews()}
    corpus = accepted(http.post("/v1/corpora", json=body, params=options))
    succeeded(http, corpus["job"])
    return corpus["id"]


def submit(http, corpus, algorithm="misbehaving", **params):
    request = {"corpus": corpus, "algorithm": algorithm, "params": params}
    return accepted(http.post("/v1/jobs", json=request))["id"]


def read_job(http, job, wait=0):
    return accepted(http.get(f"/v1/jobs/{job}", params={"wait": wait}))


def ended(http, job):
    until(lambda: read_job(http, job, wait=30)["finished_at"], f"{job} to end")
    return read_job(http, job)


def succeeded(http, job):
    found = ended(http, job)
    assert found["status"] == "succeeded", found
    return found


def runner_of(http, job, attempt=1):
    """The process in which a `misbehaving` job is running, once it is."""

    def stage():
        found = read_job(http, job)
        words = found["progress"]["stage"]
        return found["attempts"] == attempt and words.startswith("in process") and words

    return psutil.Process(int(until(stage, f"{job} to start").split()[-1]))


def problem(response):
    assert response.headers["Content-Type"] == "application/problem+json", response.text
    return response.status_code, response.json()["code"]
