"""What an analyst does on a first visit, from a file to an export."""

import re

from playwright.sync_api import expect

from facetry.example import REVIEWS


def test_from_upload_through_feedback_undo_and_consensus_to_export(bench, page):
    page.goto(bench.service.url)
    page.locator("input[type=file]").set_input_files(REVIEWS)
    expect(page.get_by_label("Use of text")).to_have_value("text")
    expect(page.get_by_role("cell", name="r001")).to_be_visible()
    page.get_by_label("Use of folder").select_option("organization")
    page.get_by_label("Use of tag").select_option("organization")
    bench.button("Find dimensions").click()

    card = page.get_by_role("article").filter(has_text="Dimension 1")
    card.get_by_role("link", name="Refine").click()
    original = bench.organization
    source, target = original["clusters"][:2]
    document = page.locator(".document").first
    expect(page.locator(".document mark").first).to_be_visible()
    moved = document.locator(".id").inner_text()
    document.get_by_label("Move to").select_option(target["id"])
    bench.button("Confirm", page.locator(".document").nth(1)).click()
    expect(page.get_by_text("2 judgements to apply")).to_be_visible()
    bench.button("Apply").click()
    bench.expect_version(2)
    expect(page.locator(".moved")).to_have_text(re.compile(r"\d+ documents? moved"))
    assert bench.organization["parent"] == original["id"]
    assert bench.exported_rows()[moved]["cluster"] == target["id"]

    bench.button("Undo").click()
    bench.expect_version(1)
    assert bench.exported_rows()[moved]["cluster"] == source["id"]

    bench.tab("Merge")
    expect(page.get_by_role("row", name="folder and tag")).to_contain_text(re.compile(r"0\.\d\d"))
    bench.button("Merge").click()
    expect(page.get_by_role("heading", name="The most disputed documents")).to_be_visible()
    expect(page.locator(".dissent").first).to_be_visible()
    merged = bench.organization
    rows = bench.exported_rows()
    assert merged["origin"] == "consensus"
    assert len(rows) == 400
    assert {row["name"] for row in rows.values()} - {""} == set(bench.sizes())
    assert rows["r001"]["text"] == bench.get(f"corpora/{bench.corpus}/documents/r001")["text"]


def test_the_example_is_one_click_away_and_still_there_after_a_reload(bench, page):
    page.goto(bench.service.url)
    bench.button("Try the example").click()
    expect(page.get_by_text("Dimension 1")).to_be_visible()
    address = page.url

    page.goto(bench.service.url)
    page.get_by_role("link", name="Example reviews").first.click()
    expect(page.get_by_text("Dimension 1")).to_be_visible()
    assert page.url == address

    found = bench.get("jobs", corpus=bench.corpus, status="succeeded")["items"]
    [first] = [job for job in found if job["algorithm"] == "dimensions"]
    bench.button("Show me others").click()
    expect(page.get_by_role("heading", name="other dimension")).to_be_visible()
    page.get_by_role("article", name="folder").get_by_label("Drill down into Trips").click()
    expect(page.get_by_role("heading", name="within “Trips”")).to_be_visible()
    unlike = [
        job["params"].get("unlike") for job in bench.get("jobs", corpus=bench.corpus)["items"]
    ]
    assert set(first["result"]["organizations"]) in [set(ids) for ids in unlike if ids]


def test_a_dropped_file_is_previewed_and_its_corpus_can_be_deleted(bench, page):
    page.goto(bench.service.url)
    dropped = page.evaluate_handle(
        """(text) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "dropped.csv"));
            return transfer;
        }""",
        REVIEWS.read_text(),
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dropped})
    page.get_by_label("Use of text").select_option("")
    expect(bench.button("Find dimensions")).to_be_disabled()
    page.get_by_label("Use of text").select_option("text")
    page.get_by_label("Use of tag").select_option("people")
    bench.button("Find dimensions").click()
    page.get_by_role("article").get_by_role("link", name="Refine").first.click()
    expect(page.get_by_role("heading", name="People")).to_be_visible()
    corpus = bench.corpus

    page.get_by_role("link", name="Facetry").click()
    bench.button("Delete dropped").click()
    bench.submit("Delete")
    expect(page.get_by_role("link", name="dropped")).to_have_count(0)
    assert bench.service.http.get(f"/v1/corpora/{corpus}").status_code == 404
