"""The API as tests call it: plain HTTP, with every job awaited."""

import csv
import time

from facetry.example import REVIEWS

WAIT = {"wait": 60}


def reviews(n=None):
    with REVIEWS.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))[:n]


def problem(response, status, code=None):
    """The detail of an error, once its form has been checked."""
    assert response.status_code == status, response.text
    assert response.headers["Content-Type"] == "application/problem+json"
    body = response.json()
    assert body["status"] == status
    assert body["code"] == (code or body["code"])
    return body["detail"]


def holding(service, word):
    """The stored files that have the word. A machine's cached copies get a moment to follow."""
    deadline = time.monotonic() + 30
    while True:
        files = [name for name, data in service.stored_files().items() if word.encode() in data]
        if not files or any("/cache/" not in name for name in files) or time.monotonic() > deadline:
            return files
        time.sleep(0.2)


def cluster_named(organization, name):
    return next(cluster["id"] for cluster in organization["clusters"] if cluster["name"] == name)


class Api:
    def __init__(self, http):
        self.http = http

    def get(self, path, **params):
        response = self.http.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def all(self, path, **params):
        page = self.get(path, **params)
        items = page["items"]
        while page["next"]:
            page = self.get(path, **params, cursor=page["next"])
            items += page["items"]
        return items

    def start(self, path, body=None, **params):
        """The job or corpus, once it has ended in whatever way."""
        response = self.http.post(path, json=body, params=WAIT | params)
        assert response.status_code == 202, response.text
        return self.ended(response.headers["Location"], response.json())

    def ended(self, location, state):
        while state["status"] in ("queued", "running", "indexing"):
            state = self.get(location, **WAIT)
        return state

    def finish(self, path, body=None, **params):
        job = self.start(path, body, **params)
        assert job["status"] == "succeeded", job["error"]
        return job

    def made_by(self, job):
        return self.get(f"/v1/organizations/{job['result']['organizations'][0]}")

    def upload(self, documents, **params):
        corpus = self.start("/v1/corpora", {"documents": documents}, **params)
        assert corpus["status"] == "ready", corpus["error"]
        return corpus

    def append(self, corpus, documents, **params):
        path = f"/v1/corpora/{corpus['id']}/documents"
        return self.finish(path, {"documents": documents}, **params)

    def erase(self, corpus, document):
        response = self.http.delete(f"/v1/corpora/{corpus['id']}/documents/{document}", params=WAIT)
        assert response.status_code == 202, response.text
        job = self.ended(response.headers["Location"], response.json())
        assert job["status"] == "succeeded", job["error"]

    def imported(self, corpus, **body):
        path = f"/v1/corpora/{corpus['id']}/organizations"
        response = self.http.post(path, json=body, params=WAIT)
        assert response.status_code == 201, response.text
        return response.json()

    def organize(self, corpus, algorithm, within=None, **params):
        body = {"corpus": corpus["id"], "algorithm": algorithm, "params": params, "within": within}
        return self.made_by(self.finish("/v1/jobs", body))

    def feedback(self, organization, *items, **body):
        path = f"/v1/organizations/{organization['id']}/feedback"
        return self.made_by(self.finish(path, {"feedback": list(items), **body}))

    def extend(self, organization, **body):
        return self.made_by(self.finish(f"/v1/organizations/{organization['id']}/extend", body))

    def rows(self, organization, **params):
        return self.all(f"/v1/organizations/{organization['id']}/assignments", limit=1000, **params)

    def assign(self, organization, documents):
        path = f"/v1/organizations/{organization['id']}/assign"
        response = self.http.post(path, json={"documents": documents})
        assert response.status_code == 200, response.text
        return response.json()["items"]

    def block(self, corpus, gate):
        """A job that runs on the corpus until the file `gate` exists."""
        body = {"corpus": corpus["id"], "algorithm": "misbehaving", "params": {"gate": str(gate)}}
        return self.http.post("/v1/jobs", json=body).json()
