from playwright.sync_api import expect


def open_cluster(bench, name):
    bench.page.get_by_role("navigation", name="Clusters").get_by_role("link", name=name).click()
    expect(bench.page.get_by_role("heading", level=1)).to_have_text(name)


def test_clusters_are_renamed_merged_split_removed_added_and_described(bench, page, reviews):
    bench.open("refine", organization=reviews["topic"])
    open_cluster(bench, "novel")
    bench.button("Rename the cluster").click()
    page.keyboard.type("Books\n")
    bench.expect_version(2)

    bench.button("Merge").click()
    bench.dialog.get_by_label("headphones").check()
    bench.submit("Merge")
    bench.expect_version(3)
    assert bench.sizes() == {"Books": 200, "flight": 100, "restaurant": 100}

    bench.button("Split").click()
    bench.submit("Split")
    bench.expect_version(4)
    assert len(bench.sizes()) == 4

    open_cluster(bench, "flight")
    bench.button("Remove").click()
    bench.dialog.get_by_label("Set them aside").check()
    bench.submit("Remove")
    expect(page.get_by_text("100 documents in no cluster")).to_be_visible()

    bench.button("Add a cluster").click()
    bench.dialog.get_by_label("Name").fill("Refunds")
    bench.dialog.get_by_label("What belongs here?").fill("refund money")
    bench.submit("Add")
    open_cluster(bench, "Refunds")
    bench.button("Describe").click()
    bench.dialog.get_by_label("What belongs here?").fill("overpriced")
    bench.submit("Describe")
    bench.expect_version(7)
    assert bench.organization["feedback"][0]["text"] == "overpriced"

    page.get_by_role("button", name="Renamed to “Books”").click()
    assert bench.sizes()["Books"] == 100


def test_the_review_queue_is_worked_by_keyboard_alone(bench, page, reviews):
    bench.open("refine", organization=reviews["folder"], review=1)
    asked = []
    for number, key in enumerate(["y", "n", "2"], 1):
        expect(page.get_by_text(f"{number} of ")).to_be_visible()
        asked.append(page.locator(".subject").get_attribute("data-document"))
        page.keyboard.press(key)
    expect(page.get_by_text("3 judgements to apply")).to_be_visible()
    second_cluster = bench.organization["clusters"][1]["id"]

    page.keyboard.press("Control+Enter")
    bench.expect_version(2)
    sent = bench.organization["feedback"]
    assert [(item["document"], item["belongs"]) for item in sent] == [
        *zip(asked, [True, False, True], strict=True)
    ]
    assert sent[2]["cluster"] == second_cluster

    page.keyboard.press("Control+z")
    bench.expect_version(1)
    page.keyboard.press("Control+Shift+z")
    bench.expect_version(2)


def test_judgements_outlive_a_reload_and_an_undo_is_remembered(bench, page, reviews):
    bench.open("refine", organization=reviews["topic"])
    keyword = bench.organization["clusters"][0]["keywords"][1]["term"]
    bench.button(f"Reject {keyword}").click()
    page.get_by_label("Add a keyword").fill("zzyzx")
    page.keyboard.press("Enter")
    page.reload()
    expect(bench.button(f"Reject {keyword}")).to_have_attribute("aria-pressed", "true")
    bench.button("Apply").click()
    bench.expect_version(2)
    expect(bench.button(f"Reject {keyword}")).to_have_count(0)
    expect(page.get_by_role("complementary", name="History")).to_contain_text("zzyzx")

    bench.button("Undo").click()
    bench.tab("Discover")
    page.reload()
    page.get_by_role("article", name="topic").get_by_role("link", name="Refine").click()
    bench.expect_version(1)


def test_the_documents_that_moved_can_be_opened(bench, page, reviews):
    bench.open("refine", organization=reviews["tone"])
    document = page.locator(".document").first
    rejected = document.locator(".id").inner_text()
    bench.button("Reject", document).click()
    bench.button("Apply").click()
    bench.button("See 1 document that moved").click()
    expect(bench.dialog.locator(".id")).to_have_text([rejected])
