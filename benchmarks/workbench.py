"""How long each view of the workbench takes on imdb's 100,000 reviews, in Chromium."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Locator, Page

from benchmarks.harness import Bench, Table, timed
from benchmarks.tasks import corpus_file
from tests.browser.chromium import SMALL_LAPTOP, open_chromium

Step = tuple[str, Callable[[], Any], str | None]
"""A name, what the analyst does, and a selector for what should then appear."""

PATIENCE_MS = 60_000
WATCH_FREEZES = """
    window.freezes = [];
    const note = (tasks) => freezes.push(...tasks.getEntries().map((task) => task.duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
"""
# Playwright's own waits back off to half a second, which is longer than most steps.
UNTIL_SHOWN = """async ([selector, patience]) => {
    const deadline = performance.now() + patience;
    const frame = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(`:is(${selector}):not([data-seen])`)) {
        const problem = document.querySelector(".problem")?.textContent;
        if (problem || performance.now() > deadline) throw new Error(problem ?? `No ${selector}`);
        await frame();
    }
    await frame();
}"""


def run(bench: Bench) -> list[Table]:
    with open_chromium() as browser:
        page = browser.new_page(viewport=SMALL_LAPTOP)
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(WATCH_FREEZES)
        page.goto(bench.client.url)
        if bench.client.key:
            page.get_by_label("API key").fill(bench.client.key)
            page.keyboard.press("Enter")
        rows = [_measure(page, *step) for step in _steps(page, corpus_file(bench.folder, "imdb"))]
    note = (
        "One pass in headless Chromium at 1280 × 720, on the same machine as the service. The time "
        "runs from the click to the drawn result. A freeze is a stretch of over 50 ms in which the "
        "page could not answer. A step marked * waits for a job, and shows that it is waiting."
    )
    columns = ["step", "seconds", "longest freeze, ms"]
    return [Table("The workbench on 100,000 reviews", columns, rows, note)]


def _measure(page: Page, name: str, act: Callable[[], Any], selector: str | None) -> list[Any]:
    if selector:
        page.locator(selector).evaluate_all("all => all.forEach(one => one.dataset.seen = '')")
    seconds, _ = timed(act)
    if selector:
        seconds += timed(lambda: page.evaluate(UNTIL_SHOWN, [selector, PATIENCE_MS]))[0]
    longest = page.evaluate("Math.round(Math.max(0, ...freezes.splice(0)))")
    return [name, f"{seconds:.2f}", longest or "none"]


def _steps(page: Page, file: Path) -> Iterator[Step]:
    def button(name: str) -> Locator:
        return page.get_by_role("button", name=name, exact=True).first

    def tab(name: str) -> Callable[[], None]:
        return page.locator(".tabs a", has_text=name).click

    choose = page.locator("input[type=file]").set_input_files
    yield "Preview the file", lambda: choose(file), ".preview"
    page.get_by_label("Use of sentiment").select_option("organization")
    yield "Upload and find dimensions *", button("Find dimensions").click, ".run > header button"
    yield "Discover, on a reload", page.reload, ".organization"
    yield "Refine a cluster", tab("Refine"), ".document mark"
    yield "Its next page", button("Next").click, ".document mark"
    yield "Reject a document", button("Reject").click, ".draft"
    yield "Review queue *", page.locator(".review-link").click, ".subject"
    yield "Answer a question", lambda: page.keyboard.press("y"), ".subject .text"
    yield "Apply the round *", button("Apply").click, ".moved"
    yield "Undo", button("Undo").click, ".subject"
    yield "Compare", tab("Compare"), ".heat"
    yield "Open a cell", page.locator(".heat button").first.click, ".document"
    yield "Map *", tab("Map"), "canvas"
    yield "Select a cluster on it", page.locator(".menu button").first.click, ".document"
    yield "Documents", tab("Documents"), ".facts b"
    page.get_by_label("Search the documents").fill("haunted house")
    yield "Search", lambda: page.keyboard.press("Enter"), ".document mark"
    yield "Map, once made", tab("Map"), "canvas"
    tab("Merge")()
    yield "Agreement of two", page.locator(".checks input").first.check, ".heat"
    yield "Merge them *", button("Merge").click, ".rows .chip"
    button("Export").click()
    page.get_by_label("CSV").check()
    yield "Export every row as CSV", lambda: _download(page, button("Download")), None


def _download(page: Page, button: Locator) -> None:
    with page.expect_download() as download:
        button.click()
    download.value.path()
