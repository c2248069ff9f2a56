"""Faults that a user can act on. Each becomes an RFC 9457 problem on the wire."""

from http import HTTPStatus
from typing import Any


class FacetryError(Exception):
    """`code` is stable, for programs. `detail` names the cause and the place, for people."""

    status = 500

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail

    def to_problem(self) -> dict[str, Any]:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
        }


class Malformed(FacetryError):
    status = 400


class Unauthorized(FacetryError):
    status = 401


class Forbidden(FacetryError):
    status = 403


class NotFound(FacetryError):
    status = 404


class Conflict(FacetryError):
    status = 409


class TooLarge(FacetryError):
    status = 413


class UnsupportedFormat(FacetryError):
    status = 415


class InvalidInput(FacetryError):
    status = 422


class TooManyRequests(FacetryError):
    status = 429


class Unavailable(FacetryError):
    status = 503
