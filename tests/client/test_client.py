import subprocess
import sys

import pandas as pd
import psutil
import pytest

from facetry.client import Client, JobFailed, ServiceError, feedback
from facetry.example import REVIEWS


@pytest.fixture(scope="module")
def client(embedded_service):
    with Client(embedded_service.url) as connected:
        yield connected


@pytest.fixture(scope="module")
def reviews(client):
    return client.upload(REVIEWS)


def test_from_a_file_to_a_corrected_data_frame(reviews):
    found = reviews.cluster(4)
    first, second = found.clusters[:2]
    moved = first.examples[0]["id"]
    child = found.refine([feedback.rename(second, "Mine"), feedback.document(second, moved)])

    frame = child.to_frame().set_index("id")
    assert len(frame) == 400
    assert frame.loc[moved, "name"] == "Mine"
    assert {"text", "topic"} <= set(frame.columns)
    assert child["Mine"].id == second.id
    assert child.parent.id == found.id
    assert child.effects["moved"] >= 1
    assert child.compare(found).to_frame().to_numpy().sum() == 400
    assert child.review().documents
    assert len(child.map()) == 400


def test_a_data_frame_keeps_its_gaps_dates_and_index(client):
    frame = pd.DataFrame(
        {
            "text": ["late flight", None, "cold soup"],
            "when": pd.to_datetime(["2024-01-05", None, "2024-02-01"]),
            "stars": [1.5, float("nan"), 2],
        },
        index=pd.Index(["007", "a/b", ".."], name="id"),
    )
    corpus = client.upload(frame)
    assert corpus.document("a/b")["text"] == ""
    assert corpus.document("..")["fields"]["stars"] == 2
    assert [c.name for c in corpus.organize("when", by="month").clusters] == ["2024-01", "2024-02"]
    assert client.upload(frame["text"]).document("007")["text"] == "late flight"


def test_a_folder_becomes_an_organization(client, tmp_path):
    for name in ("trips/late.txt", "food/soup.md", ".git/config.txt"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(f"about {name}")
    corpus = client.upload(tmp_path)
    assert corpus.n_documents == 2
    assert [cluster.name for cluster in corpus.organizations()[0].clusters] == ["food", "trips"]


def test_a_corpus_grows_and_shrinks(client):
    corpus = client.upload(["red apples", "green apples", "fast cars", "slow cars"])
    kinds = corpus.organize(assignments={1: "fruit", 2: "fruit", 3: "cars"})
    assert [row["name"] for row in kinds.assign(["apples", {"text": "cars"}])] == ["fruit", "cars"]
    corpus.append(["sour apples"])
    assert kinds.extend().assignments()[-1]["name"] == "fruit"
    corpus.delete_document(1)
    assert [document["id"] for document in corpus.documents("apple")] == ["2", "5"]


def test_errors_carry_the_services_message(client, reviews, tmp_path):
    with pytest.raises(ServiceError, match="no algorithm 'magic'") as refusal:
        reviews.run("magic")
    assert (refusal.value.status, refusal.value.code) == (422, "unknown_algorithm")

    (tmp_path / "bad.jsonl").write_text('{"text": "fine"}\n{"text": \n')
    with pytest.raises(JobFailed, match=r"[Ll]ine 2"):
        client.upload(tmp_path / "bad.jsonl")
    assert "bad" not in [corpus.name.removesuffix(".jsonl") for corpus in client.corpora()]


def test_waiting_can_time_out_and_the_job_be_cancelled(reviews, tmp_path):
    job = reviews.submit("misbehaving", {"gate": str(tmp_path / "never")})
    with pytest.raises(TimeoutError):
        job.wait(timeout=0.2)
    with pytest.raises(JobFailed, match="cancelled"):
        job.cancel().wait()


def test_markup_stays_text_in_a_notebook(client):
    corpus = client.upload([{"text": "<img src=x>", "tag": "<b>"}], name="<i>")
    for shown in (corpus, corpus.documents(), corpus.organize("tag")):
        page = shown._repr_html_()
        assert "&lt;" in page
        assert not any(tag in page for tag in ("<img", "<b>", "<i>"))


def test_an_embedded_service_keeps_its_folder_and_leaves_no_process(tmp_path):
    before = set(psutil.Process().children())
    with Client(data=tmp_path) as first:
        made = first.upload(["some words"], encoder="none")
        (supervisor,) = set(psutil.Process().children()) - before
        started = [supervisor, *supervisor.children(recursive=True)]
    assert len(started) > 3
    assert not [
        process for process in started if process.is_running() and process.status() != "zombie"
    ]
    with Client(data=tmp_path) as second:
        assert second.corpus(made.id).n_documents == 1


def test_the_client_and_the_help_load_no_numeric_library():
    script = (
        "import sys; from facetry.cli import main; main(['--help'], standalone_mode=False);"
        "assert not {'numpy', 'pyarrow', 'numba', 'pandas'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
