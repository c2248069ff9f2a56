import re

import pytest
from playwright.sync_api import expect

from facetry.example import REVIEWS


def test_a_heat_map_cell_opens_its_documents(bench, page, reviews):
    bench.open("compare", organization=reviews["topic"], other=reviews["tone"])
    bench.button("novel and unhappy: 50").click()
    cell = page.get_by_role("complementary", name="Documents of the cell")
    expect(cell).to_contain_text("50 documents")
    bench.button("Next").click()
    expect(cell).to_contain_text("21–40 of 50")
    shown = cell.locator(".id").all_inner_texts()
    documents = bench.get(f"corpora/{bench.corpus}/documents", id=shown)["items"]
    labels = [(one["fields"]["topic"], one["fields"]["tone"]) for one in documents]
    assert labels == [("novel", "unhappy")] * 20


def test_the_map_shows_a_point_on_hover_and_selects_with_a_loop(bench, page, reviews):
    bench.open("map", organization=reviews["topic"])
    box = page.get_by_role("img", name="A map of 400 documents").bounding_box()
    points = bench.get(f"organizations/{reviews['topic']}/map")["points"]
    left, top, width, height = box["x"], box["y"], box["width"], box["height"]

    first = min(points, key=lambda point: point["x"])
    margin = 28
    x = left + margin + first["x"] * (width - 2 * margin)
    page.mouse.move(x, top + margin + (1 - first["y"]) * (height - 2 * margin))
    expect(page.get_by_role("tooltip")).to_contain_text(first["snippet"])

    page.mouse.move(left + 5, top + 5)
    page.mouse.down()
    for x, y in [(width / 2, 5), (width / 2, height - 5), (5, height - 5)]:
        page.mouse.move(left + x, top + y)
    page.mouse.up()
    selected = int(page.locator(".total").inner_text().split()[0])
    assert selected == pytest.approx(sum(point["x"] < 0.5 for point in points), abs=3)
    page.get_by_label("Move all to").select_option(label="novel")
    expect(page.get_by_text(f"{selected} judgements to apply")).to_be_visible()


def test_search_marks_the_forms_of_its_word(bench, page, reviews):
    expect(page.get_by_role("article")).to_have_count(4)
    page.keyboard.press("/")
    page.keyboard.type("refunds\n")
    total = bench.get(f"corpora/{bench.corpus}/documents", q="refunds")["total"]
    expect(page.locator(".total")).to_have_text(f"{total} documents")
    assert {word.lower() for word in page.locator("mark").all_inner_texts()} == {"refund"}


def test_a_third_party_algorithm_gets_a_form_with_progress_and_cancel(
    bench, page, reviews, tmp_path
):
    bench.button("Run an algorithm").click()
    bench.dialog.get_by_label("Algorithm").first.select_option("misbehaving")
    expect(bench.dialog).to_contain_text("Deal the documents into two clusters")
    bench.dialog.get_by_label("Seconds").fill("0.25")
    bench.dialog.get_by_label("Gate").fill(str(tmp_path / "never"))
    bench.submit("Run")
    expect(page.get_by_text("In process")).to_be_visible()
    page.reload()
    bench.button("Cancel").click()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    [job] = bench.get("jobs", corpus=bench.corpus, status="cancelled")["items"]
    assert job["params"] == {"fault": "none", "seconds": 0.25, "gate": str(tmp_path / "never")}


def test_nested_parameters_are_sent_as_their_schema_says(bench, page, reviews):
    bench.button("Run an algorithm").click()
    bench.dialog.get_by_label("Algorithm").first.select_option("speclustering")
    for name, text in [("Food", "dinner waiter menu"), ("Air", "flight airline crew")]:
        bench.button("Add a row").click()
        row = page.locator(".form-row").last
        row.get_by_label(re.compile("^Name")).fill(name)
        row.get_by_label(re.compile("^Text")).fill(text)
    bench.dialog.get_by_label("Number of clusters").fill("4")
    bench.submit("Run")
    clusters = page.locator(".run", has_text="Clustered").locator(".cluster-name")
    expect(clusters).to_have_count(4)
    assert {"Food", "Air"} < set(clusters.all_inner_texts())


def test_no_view_is_wider_than_a_small_laptop_and_every_control_has_a_name(bench, page, reviews):
    ready = {
        "Discover": ".organization",
        "Refine": ".document",
        "Merge": ".rows",
        "Compare": ".heat",
        "Map": "canvas",
        "Documents": ".document",
    }
    page.set_viewport_size({"width": 1024, "height": 640})
    for view, selector in ready.items():
        bench.tab(view)
        expect(page.locator(selector).first).to_be_visible()
        overflowing = page.locator("html, main, .pane").evaluate_all(
            "all => all.filter(one => one.scrollWidth > one.clientWidth).map(one => one.className)"
        )
        assert overflowing == [], view
        unnamed = re.findall(
            r"- (?:button|link|combobox|textbox|checkbox)(?! \")",
            page.locator("body").aria_snapshot(),
        )
        assert unnamed == [], view


def test_appended_documents_are_found_by_search_and_can_be_sorted(bench, page, reviews):
    late = {"id": "late", "text": "A zeppelin flight with a rude crew.", "topic": "flight"}
    route = f"/v1/corpora/{bench.corpus}/documents?wait=60"
    assert (
        bench.service.http.post(route, json={"documents": [late]}).json()["status"] == "succeeded"
    )
    bench.open("documents", organization=reviews["topic"], q="zeppelin")
    page.reload()
    expect(page.locator(".id")).to_have_text(["late"])
    bench.tab("Refine")
    bench.button("Sort any new documents").click()
    bench.expect_version(2)
    assert bench.sizes()["flight"] == 101


def test_a_column_becomes_an_organization_and_is_deleted_again(bench, page):
    bench.open_corpus(REVIEWS.read_bytes())
    bench.button("Use a column").click()
    bench.dialog.get_by_label("Column").first.select_option("tone")
    bench.submit("Add")
    card = page.get_by_role("article", name="tone")
    expect(card.locator(".size")).to_have_text(["200", "200"])
    expect(card.locator("mark").first).to_be_visible()
    bench.button("Delete tone").click()
    bench.submit("Delete")
    assert bench.get(f"corpora/{bench.corpus}/organizations")["items"] == []
