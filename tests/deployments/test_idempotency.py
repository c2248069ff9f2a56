import random
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from facetry.service.idempotency import Fingerprint
from tests.deployments import calls

TABLE = b"id,text\n1,a quiet hotel\n2,a noisy hotel\n"


@pytest.fixture
def post(service):
    """Every call of one test carries the same key."""
    headers = {"Idempotency-Key": secrets.token_hex(8)}
    return lambda path, **options: service.http.post(path, headers=headers, **options)


@pytest.fixture(scope="module")
def corpus(service):
    return calls.upload(service.http)


def test_the_same_content_replays_the_answer_and_other_content_is_refused(post, corpus):
    request = {"corpus": corpus, "algorithm": "misbehaving"}
    first, second = post("/v1/jobs", json=request), post("/v1/jobs?wait=1", json=request)
    assert (second.status_code, second.content) == (202, first.content)
    assert second.headers["Location"] == first.headers["Location"]
    for path, body in (("/v1/jobs", request | {"seed": 1}), ("/v1/corpora", request)):
        assert calls.problem(post(path, json=body)) == (422, "idempotency_key_reused")


def test_a_form_sent_many_times_at_once_makes_one_corpus(service, post):
    name = secrets.token_hex(8)

    def send(content):  # Each time under a new boundary.
        return post("/v1/corpora", params={"name": name}, files={"file": ("a.csv", content)})

    with ThreadPoolExecutor(6) as threads:
        (made,) = {calls.accepted(answer)["id"] for answer in threads.map(send, [TABLE] * 6)}
    listed = service.http.get("/v1/corpora").json()["items"]
    assert [corpus["id"] for corpus in listed if corpus["name"] == name] == [made]
    assert send(TABLE.replace(b"noisy", b"lousy")).status_code == 422


def test_a_refusal_does_not_use_up_the_key(post, corpus):
    assert post("/v1/jobs", json={"corpus": corpus, "algorithm": "unknown"}).status_code == 422
    assert post("/v1/jobs", json={"corpus": corpus, "algorithm": "misbehaving"}).status_code == 202


def test_a_post_that_creates_nothing_honours_the_key_too(post):
    answers = [post("/v1/previews?filename=a.csv", content=TABLE) for _ in range(2)]
    assert calls.accepted(answers[0]) == calls.accepted(answers[1])
    other = post("/v1/previews?filename=a.csv", content=TABLE + b"3,an old hotel\n")
    assert calls.problem(other) == (422, "idempotency_key_reused")


def test_a_reused_key_cancels_nothing(service, post, corpus, tmp_path):
    first, second = (calls.submit(service.http, corpus, gate=str(tmp_path / "go")) for _ in "ab")
    assert post(f"/v1/jobs/{second}/cancel").status_code == 200
    assert post(f"/v1/jobs/{first}/cancel").status_code == 422
    (tmp_path / "go").touch()
    calls.succeeded(service.http, first)


def test_a_replay_does_not_bring_back_an_erased_document(service, post):
    texts = ["the wombat slept", "the hotel was quiet", "the hotel was noisy"]
    corpus = calls.upload(service.http, [{"text": text, "kind": "all"} for text in texts])
    path, body = f"/v1/corpora/{corpus}/organizations?wait=60", {"name": "kinds", "field": "kind"}
    first = post(path, json=body)
    assert "wombat" in first.text
    erasure = calls.accepted(service.http.delete(f"/v1/corpora/{corpus}/documents/1"))
    calls.succeeded(service.http, erasure["id"])
    again = post(path, json=body)
    assert (again.status_code, again.json()["id"]) == (201, first.json()["id"])
    assert "wombat" not in again.text


def test_a_fingerprint_ignores_the_boundary_and_how_the_body_was_cut():
    chance = random.Random(0)

    def fingerprint(parts, boundary):
        body, digest = boundary.join(parts), Fingerprint("options", boundary)
        while body:
            size = chance.randint(1, 12)
            digest.update(body[:size])
            body = body[size:]
        return digest.text()

    for _ in range(200):
        parts = [bytes(chance.choices(b"abc", k=chance.randrange(20))) for _ in range(3)]
        assert fingerprint(parts, b"aabX") == fingerprint(parts, b"Y-longer-one")
        assert fingerprint(parts, b"aabX") != fingerprint([parts[0] + b"a", *parts[1:]], b"aabX")
