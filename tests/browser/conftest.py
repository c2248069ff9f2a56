import pytest
from playwright.sync_api import expect

from facetry.example import REVIEWS
from tests.browser.chromium import CHROMIUM, SMALL_LAPTOP, open_chromium
from tests.browser.workbench import Workbench

PATIENCE_MS = 90_000  # The first job of a fresh install compiles its kernels.
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    with open_chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=SMALL_LAPTOP) as context:
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


@pytest.fixture
def bench(page, embedded_service):
    """Fails the test on any console error, and on any request to another host."""
    workbench = Workbench(page, embedded_service)
    yield workbench
    assert workbench.faults == []


@pytest.fixture
def reviews(bench):
    """The example with its columns imported, open in the browser. Gives their ids by name."""
    return bench.open_corpus(REVIEWS.read_bytes(), organization=["topic", "tone", "folder", "tag"])
