"""The routes that an orchestrator and a monitor call."""

from flask import Blueprint, Response, current_app
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from facetry.errors import Unavailable
from facetry.service.context import stores
from facetry.storage import activity
from facetry.storage.job import INTERACTIVE

blueprint = Blueprint("health", __name__)


@blueprint.get("/health")
def health() -> dict[str, str]:
    """The process answers. It says nothing of the other parts."""
    return {"status": "ok"}


@blueprint.get("/ready")
def ready() -> dict[str, str]:
    """A job could run now."""
    with stores().database.read() as tx:
        if not activity.ready_workers(tx):
            raise Unavailable("no_worker", "No worker is ready yet. Jobs are accepted, and wait.")
    current_app.extensions["broker"].is_empty(INTERACTIVE)
    stores().objects.check()
    return {"status": "ready"}


@blueprint.get("/metrics")
def metrics() -> Response:
    text = current_app.extensions["metrics"].render()
    return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)
