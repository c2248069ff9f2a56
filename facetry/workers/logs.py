"""Logs on stderr, one JSON object a line, that carry ids and never a document's text."""

import json
import logging
import sys
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from facetry.errors import InvalidInput

context: ContextVar[dict[str, str]] = ContextVar("context")
"""The request or job that this thread works on. It is added to every line."""

_logger = logging.getLogger("facetry")
_LEVELS = ("debug", "info", "warning", "error")


def event(name: str, level: int = logging.INFO, **facts: Any) -> None:
    _logger.log(level, name, extra={"facts": facts})


def fault(name: str, error: BaseException, **facts: Any) -> None:
    _logger.error(name, exc_info=error, extra={"facts": facts})


def configure(level: str) -> None:
    if level.lower() not in _LEVELS:
        raise InvalidInput("bad_setting", f"FACETRY_LOG_LEVEL is one of {', '.join(_LEVELS)}.")
    _logger.setLevel(level.upper())
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=max(_logger.level, logging.WARNING), force=True)
    logging.captureWarnings(True)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            "pid": record.process,
            **context.get({}),
            **getattr(record, "facts", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["exception"] = _describe(record.exc_info[1])
        return json.dumps(line, default=str)


def _describe(error: BaseException) -> dict[str, Any]:
    """An exception's message can quote a document, so it is shown only at the debug level."""
    frames = traceback.extract_tb(error.__traceback__)
    described: dict[str, Any] = {
        "type": type(error).__name__,
        "stack": [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames],
    }
    if _logger.isEnabledFor(logging.DEBUG):
        described["message"] = str(error)
    if error.__cause__:
        described["cause"] = _describe(error.__cause__)
    return described
