"""One JSON object a line, on standard error."""

import logging
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from select import PIPE_BUF

import structlog
from pydantic_core import to_json
from structlog.typing import EventDict, WrappedLogger

log = structlog.stdlib.get_logger("nuntius")

_routine = logging.getLogger("nuntius.routine")
_is_hushed = ContextVar("is_hushed", default=False)


def routine(event: str, at: datetime, *lines: Mapping[str, object]) -> None:
    """Log the info lines that every request or message has. Fields that are None are left out.

    They read as lines from `log.info` do, at a fraction of the cost. `at` is when they happened, in
    UTC. Threads write in any order, so only that time puts a message's lines in order.
    """
    if not routine_is_kept():
        return
    timestamp = at.isoformat(timespec="microseconds").replace("+00:00", "Z")  # sorts as text
    first = {"event": event, **structlog.contextvars.get_contextvars()}
    last = {"level": "info", "timestamp": timestamp}
    for text in _in_few_writes(_as_json({**first, **fields, **last}) for fields in lines):
        _routine.handle(logging.LogRecord(_routine.name, logging.INFO, "", 0, text, (), None))


def _as_json(fields: Mapping[str, object]) -> bytes:
    return to_json({name: value for name, value in fields.items() if value is not None})


def _in_few_writes(lines: Iterable[bytes]) -> Iterator[str]:
    """Join lines up to PIPE_BUF bytes. Another process's write could split a longer one."""
    joined = b""
    for line in lines:
        if joined and len(joined) + len(line) >= PIPE_BUF:
            yield joined[:-1].decode()  # the handler adds the last line break
            joined = b""
        joined += line + b"\n"
    if joined:
        yield joined[:-1].decode()


def routine_is_kept() -> bool:
    return _routine.isEnabledFor(logging.INFO) and not _is_hushed.get()


@contextmanager
def without_routine() -> Iterator[None]:
    """Silence `routine`, for a command that prints the same facts itself."""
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
    """The correlation ID of the request being handled, if any."""
    return structlog.contextvars.get_contextvars().get("correlation_id")
