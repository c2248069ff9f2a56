"""What a view needs to know about the service and about the request in hand."""

from flask import current_app, request

from facetry.service.access import caller, workspace
from facetry.service.idempotency import created
from facetry.service.waiting import Watcher
from facetry.storage.stores import Stores

__all__ = ["caller", "created", "stores", "wait_for_feed", "wait_for_job", "workspace"]


def stores() -> Stores:
    return current_app.extensions["stores"]


def wait_for_job(job: str, seconds: float) -> None:
    """Return once the job has ended or the time is up. Never call it inside a transaction."""
    _watcher().wait_for_job(workspace(), job, seconds, may_refuse=request.method == "GET")


def wait_for_feed(finished_after: int, seconds: float) -> None:
    """Return once a job of this workspace has a later `finish_number`, or the time is up."""
    _watcher().wait_for_feed(workspace(), finished_after, seconds)


def _watcher() -> Watcher:
    return current_app.extensions["watcher"]
