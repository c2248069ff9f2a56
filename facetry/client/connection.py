"""HTTP with safe retries: a POST carries an idempotency key, so a repeat makes nothing new."""

import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import httpx

from facetry.client.embedded import EmbeddedService
from facetry.client.errors import ClientError, ServiceError, Unreachable

Json = dict[str, Any]

PAGE_SIZE = 1000
_BUSY = {429, 502, 503, 504}
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 30.0
_BLOCK_BYTES = 1 << 20
# Longer than the longest wait that the service allows.
_TIMEOUT = httpx.Timeout(120, connect=10)


def route(*segments: str) -> str:
    """A path under /v1. Dots are escaped too, or an id of ".." would climb out of it."""
    return "/v1/" + "/".join(quote(str(part), safe="").replace(".", "%2E") for part in segments)


class Connection:
    def __init__(
        self,
        url: str,
        key: str | None,
        retries: int,
        progress: bool,
        service: EmbeddedService | None,
    ) -> None:
        self.url = url
        self.progress = progress
        self._retries = retries
        self._service = service  # it runs for as long as any corpus or organization can reach it
        headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        # A proxy from the environment could not reach a private service, and must not see its text.
        self._http = httpx.Client(
            base_url=url, headers=headers, timeout=_TIMEOUT, trust_env=not service
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, json: Any = None, **query: Any) -> Json:
        return self.read(self.send(method, path, query, json=json))

    def read(self, response: httpx.Response) -> Json:
        with closing(response):
            try:
                return response.json() if response.read() else {}
            except httpx.TransportError as error:
                raise Unreachable(f"The answer from {self.url} broke off: {error}") from error
            except ValueError as error:
                raise ClientError(f"{self.url} does not answer as Facetry does.") from error

    def items(self, path: str, most: int | None = None, **query: Any) -> Iterator[Json]:
        """A list's items, page after page."""
        cursor = None
        while most is None or most > 0:
            limit = min(most or PAGE_SIZE, PAGE_SIZE)
            page = self.call("GET", path, limit=limit, cursor=cursor, **query)
            yield from page["items"]
            most = None if most is None else most - len(page["items"])
            if (cursor := page["next"]) is None:
                return

    def blocks(self, path: str, **query: Any) -> Iterator[bytes]:
        with closing(self.send("GET", path, query)) as response:
            try:
                yield from response.iter_bytes()
            except httpx.TransportError as error:
                raise Unreachable(f"The download from {self.url} broke off: {error}") from error

    def send(
        self, method: str, path: str, query: Json, json: Any = None, file: IO[bytes] | None = None
    ) -> httpx.Response:
        """The successful response, still unread."""
        headers = {"Idempotency-Key": str(uuid.uuid4())} if method == "POST" else {}
        if file:
            headers["Content-Length"] = str(file.seek(0, 2))
        params = {name: value for name, value in query.items() if value is not None}
        for attempt in range(self._retries + 1):
            pause = _FIRST_PAUSE_SECONDS * 2**attempt
            try:
                content = _blocks_of(file) if file else None
                request = self._http.build_request(
                    method, path, params=params, headers=headers, json=json, content=content
                )
                response = self._http.send(request, stream=True)
                if response.is_success:
                    return response
                failure: ClientError = ServiceError(_problem(response))
                if response.status_code not in _BUSY:
                    raise failure
                asked = response.headers.get("Retry-After", "")
                pause = int(asked) if asked.isdigit() else pause
            except (httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
                raise Unreachable(f"{self.url!r} is no URL like http://localhost:8000.") from error
            except httpx.TransportError as error:
                failure = Unreachable(f"No service answers at {self.url}: {error}")
            if attempt < self._retries:
                time.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
        raise failure


def save(blocks: Iterator[bytes], target: Path) -> Path:
    """An earlier file of that name stays whole unless the new one is."""
    partial = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}")
    try:
        with partial.open("wb") as file:
            file.writelines(blocks)
        return partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _blocks_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    while block := file.read(_BLOCK_BYTES):
        yield block


def _problem(response: httpx.Response) -> Json:
    with closing(response):
        response.read()
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        return response.json()
    detail = f"{response.url.host} answered {response.status_code} {response.reason_phrase}."
    return {"status": response.status_code, "code": "unexpected_answer", "detail": detail}
