"""Markup stays text, keys are asked for, and errors are shown in words."""

import csv
import io

from playwright.sync_api import expect

from facetry.example import REVIEWS
from tests.browser.workbench import Workbench

MARKUP = "<img src=x onerror=alert(1)><u>bold"


def marked_up_reviews():
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["id", "text", f"topic {MARKUP}", "tone"])
    for row in csv.DictReader(REVIEWS.read_text().splitlines()):
        text, topic = f"{MARKUP} {row['text']}", f"{row['topic']} {MARKUP}"
        writer.writerow([f"{row['id']}/?&#{MARKUP}", text, topic, row["tone"]])
    return table.getvalue().encode()


def expect_as_text(page, selector):
    expect(page.locator(selector).filter(has_text=MARKUP).first).to_be_visible()
    expect(page.locator("u, img[src=x]")).to_have_count(0)


def test_markup_stays_text_in_every_view_and_in_the_report(bench, page, tmp_path):
    page.goto(bench.service.url)
    file = {"name": f"{MARKUP}.csv", "mimeType": "text/csv", "buffer": marked_up_reviews()}
    page.locator("input[type=file]").set_input_files(file)
    for selector in ["h1", "th", "td"]:
        expect_as_text(page, selector)
    page.get_by_label("Use of topic").select_option("organization")
    bench.button("Find dimensions").click()
    expect(page.get_by_text("Dimension 1")).to_be_visible()
    expect_as_text(page, ".corpus-name")
    page.get_by_role("article", name="topic").get_by_role("link", name="Refine").click()
    bench.button("Rename the cluster").click()
    page.keyboard.type(f"</title>{MARKUP}\n")
    bench.expect_version(2)
    for selector in ["h1", ".text", ".id", ".timeline"]:
        expect_as_text(page, selector)
    bench.export("Report").save_as(tmp_path / "report.html")
    views = {"Merge": ".check", "Compare": ".heat", "Map": ".map-caption", "Documents": ".facts"}
    for view, selector in views.items():
        bench.tab(view)
        expect_as_text(page, selector)

    page.goto((tmp_path / "report.html").as_uri())
    for selector in ["h1", "h2", ".eyebrow", "blockquote", "cite"]:
        expect_as_text(page, selector)


def test_the_policy_stops_markup_and_inline_scripts(bench, page):
    page.goto(bench.service.url)
    refusals = page.evaluate(
        """() => [
            () => (document.body.innerHTML = "<u>"),
            () => (document.createElement("script").text = "1"),
        ].map((attempt) => { try { attempt(); } catch (error) { return error.name; } })"""
    )
    assert refusals == ["TypeError", "TypeError"]
    policy = bench.service.http.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    bench.faults[:] = [fault for fault in bench.faults if "Trusted" not in fault]


def test_a_file_that_cannot_be_read_is_explained(bench, page):
    page.goto(bench.service.url)
    picture = {"name": "photo.png", "mimeType": "image/png", "buffer": b"\x89PNG"}
    page.locator("input[type=file]").set_input_files(picture)
    expect(page.get_by_role("alert")).to_contain_text("csv", ignore_case=True)
    bench.expect_refusal(415)

    bench.button("Choose another file").click()
    rows = b"id,text\n" + b"".join(b"%d,some words\n" % number for number in [*range(50), 7])
    repeated = {"name": "ids.csv", "mimeType": "text/csv", "buffer": rows}
    page.locator("input[type=file]").set_input_files(repeated)
    bench.button("Find dimensions").click()
    expect(page.get_by_role("alert")).to_contain_text("row 52")

    page.goto(bench.service.url)
    page.locator("input[type=file]").set_input_files(repeated)
    page.get_by_label("Use of id").select_option("")
    bench.button("Find dimensions").click()
    expect(page.locator(".corpus-name")).to_contain_text("51 documents")


def test_a_refused_parameter_is_explained_and_the_form_is_kept(bench, page, reviews):
    bench.button("Run an algorithm").click()
    bench.dialog.get_by_label("Number of clusters").fill("lots")
    bench.button("Run", bench.dialog).click()
    expect(bench.dialog.get_by_role("alert")).to_contain_text("whole number")
    expect(bench.dialog.get_by_label("Number of clusters")).to_have_value("lots")
    bench.expect_refusal(422)


def test_a_key_is_asked_for_until_one_works_and_then_covers_downloads(page, scaled_service):
    bench = Workbench(page, scaled_service)
    topic = bench.open_corpus(REVIEWS.read_bytes(), organization="topic")["topic"]
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not accept")
    page.get_by_label("API key").fill(bench.service.key)
    bench.submit("Continue")
    bench.open("refine", organization=topic)
    page.reload()
    assert len(bench.exported_rows()) == 400
    bench.expect_refusal(401)
    assert bench.faults == []
