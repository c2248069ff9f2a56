"""The steps that browser tests share, and the API to check the page against."""

import csv
import re
from pathlib import Path
from urllib.parse import parse_qs, urlencode

from playwright.sync_api import expect


class Workbench:
    def __init__(self, page, service):
        self.page = page
        self.service = service
        self.faults = []
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", self._on_request)

    def _on_console(self, message):
        if message.type in ("error", "warning"):
            self.faults.append(message.text)

    def _on_request(self, request):
        if not request.url.removeprefix("blob:").startswith((self.service.url, "file:")):
            self.faults.append(f"Outside request: {request.url}")

    def expect_refusal(self, status):
        """The browser logs each 4xx. Checks that there was one, and forgives it."""
        others = [fault for fault in self.faults if f"status of {status}" not in fault]
        assert others != self.faults
        self.faults[:] = others

    def get(self, path, **query):
        return self.service.http.get(f"/v1/{path}", params=query).raise_for_status().json()

    def open_corpus(self, content, filename="reviews.csv", **options):
        query = {"filename": filename, "wait": 60, **options}
        corpus = self.service.http.post("/v1/corpora", params=query, content=content).json()
        assert corpus["status"] == "ready", corpus
        for job in self.get("jobs", corpus=corpus["id"])["items"]:
            assert self.get(f"jobs/{job['id']}", wait=60)["status"] == "succeeded"
        self.page.goto(f"{self.service.url}/#/{corpus['id']}/discover")
        return {
            organization["name"]: organization["id"] for organization in corpus["organizations"]
        }

    def open(self, view, **query):
        self.page.goto(f"{self.service.url}/#/{self.corpus}/{view}?{urlencode(query)}")

    @property
    def corpus(self):
        return re.search(r"#/([^/]+)", self.page.url)[1]

    @property
    def organization(self):
        """The one in the address, as the API has it."""
        [chosen] = parse_qs(self.page.url.partition("?")[2])["organization"]
        return self.get(f"organizations/{chosen}")

    def sizes(self):
        return {cluster["name"]: cluster["size"] for cluster in self.organization["clusters"]}

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def tab(self, name):
        self.page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    def submit(self, action):
        self.button(action, self.dialog).click()
        expect(self.dialog).to_have_count(0)

    def expect_version(self, number):
        current = self.page.locator(".timeline [aria-current=true]")
        expect(current).to_contain_text(f"Version {number}")

    def export(self, label):
        self.button("Export").click()
        self.dialog.get_by_label(label).check()
        with self.page.expect_download() as download:
            self.submit("Download")
        return download.value

    def exported_rows(self):
        with Path(self.export("CSV").path()).open(encoding="utf-8-sig", newline="") as file:
            return {row["id"]: row for row in csv.DictReader(file)}
