"""One JSON object a line, on standard error."""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path

import structlog
from pydantic_core import to_json
from structlog.typing import EventDict, WrappedLogger

log = structlog.stdlib.get_logger("nuntius")

_routine = logging.getLogger("nuntius.routine")
_is_hushed = ContextVar("is_hushed", default=False)


def routine(event: str, at: datetime, /, **fields: object) -> None:
    """A line at level info that every request or message has. Fields that are None are left out.

    It reads as one from `log.info` does, at a fraction of the cost. `at` is when it happened, in
    UTC. Threads write their lines in any order, so only that time puts a message's lines in order.
    """
    if routine_is_kept():
        fields = structlog.contextvars.get_contextvars() | fields
        given = {name: value for name, value in fields.items() if value is not None}
        timestamp = at.isoformat(timespec="microseconds").replace("+00:00", "Z")  # sorts as text
        line = to_json({"event": event, **given, "level": "info", "timestamp": timestamp})
        _routine.handle(
            logging.LogRecord(_routine.name, logging.INFO, "", 0, line.decode(), (), None)
        )


def routine_is_kept() -> bool:
    return _routine.isEnabledFor(logging.INFO) and not _is_hushed.get()


@contextmanager
def without_routine() -> Iterator[None]:
    """For a command that tells its reader the same in its own words."""
    token = _is_hushed.set(True)
    try:
        yield
    finally:
        _is_hushed.reset(token)


class _Formatter(structlog.stdlib.ProcessorFormatter):
    def format(self, record: logging.LogRecord) -> str:
        return record.getMessage() if record.name == _routine.name else super().format(record)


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
        _Formatter(foreign_pre_chain=shared, processor=structlog.processors.JSONRenderer())
    )
    # Libraries stay at WARNING: httpx logs whole addresses at INFO.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("nuntius").setLevel(level.upper())


def correlation_id() -> str | None:
    """That of the request being handled, if any."""
    return structlog.contextvars.get_contextvars().get("correlation_id")
