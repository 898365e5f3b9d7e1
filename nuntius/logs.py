"""One JSON object a line, on standard error."""

import logging
import sys
import traceback
from pathlib import Path

import structlog
from structlog.typing import EventDict, WrappedLogger

log = structlog.stdlib.get_logger("nuntius")


def _exception_without_message(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """An exception's message can quote a row or a request, so only its type and path are kept."""
    if found := event.pop("exc_info", None):
        error = found[1] if isinstance(found, tuple) else sys.exception()
        if error is not None:
            event["error"] = type(error).__name__
            event["raised_at"] = [
                f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
    return event


def configure(level: str = "info") -> None:
    shared: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        _exception_without_message,
    ]
    structlog.configure(
        processors=[*shared, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared, processor=structlog.processors.JSONRenderer()
        )
    )
    # Libraries stay at WARNING: httpx logs whole addresses at INFO.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("nuntius").setLevel(level.upper())


def correlation_id() -> str | None:
    """That of the request being handled, if any."""
    return structlog.contextvars.get_contextvars().get("correlation_id")
