"""A request's body as it arrives: counted against its limit, and never mistaken for complete."""

import io
from collections.abc import Callable
from typing import IO, Any

from facetry.errors import FacetryError, Malformed, TooLarge

_CHUNK_BYTES = 1 << 20


class RequestTimeout(FacetryError):
    status = 408


class IncomingBody(io.RawIOBase):
    """Its errors are not OSError or ValueError, which form parsers take for the end of input."""

    def __init__(self, source: IO[bytes], expected: int | None, limit: int) -> None:
        self._source = source
        self._expected = expected
        self._limit = limit
        self._received = 0
        self.observe: Callable[[bytes], None] = lambda chunk: None
        self._check_size(expected or 0)

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return self.readall()
        try:
            chunk = self._source.read(size)
        except (BlockingIOError, TimeoutError) as error:
            detail = (
                f"The body stopped arriving after {self._received:,} bytes. Nothing was stored."
            )
            raise RequestTimeout("request_timeout", detail) from error
        except Exception as error:  # The server has a class of its own for each broken framing.
            raise self._cut_short() from error
        self._received += len(chunk)
        self._check_size(self._received)
        if len(chunk) < size and self._received < (self._expected or 0):
            raise self._cut_short()
        self.observe(chunk)
        return chunk

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(_CHUNK_BYTES), b""))

    def readinto(self, buffer: Any) -> int:
        chunk = self.read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def drain(self) -> None:
        while self.read(_CHUNK_BYTES):
            pass

    def _check_size(self, size: int) -> None:
        if size > self._limit:
            raise TooLarge(
                "upload_too_large",
                f"The body is over the limit of {self._limit:,} bytes. Split it, and append the "
                "rest, or raise FACETRY_MAX_UPLOAD_BYTES.",
            )

    def _cut_short(self) -> Malformed:
        expected = f" of {self._expected:,}" if self._expected else ""
        return Malformed(
            "incomplete_body",
            f"The body broke off after {self._received:,}{expected} bytes. Nothing was stored.",
        )
