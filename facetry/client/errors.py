"""What the client raises."""

from typing import Any


class ClientError(Exception):
    """The base of every error here."""


class Unreachable(ClientError):
    """No service answered, even after retrying."""


class ServiceError(ClientError):
    """The service refused. `code` is stable, and `detail` names the cause."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem.get("status", 500)
        self.code: str = problem.get("code", "unknown")
        self.detail: str = problem.get("detail", "")

    def __str__(self) -> str:
        return self.detail


class JobFailed(ServiceError):
    """The service took the work, but it failed or was cancelled."""
