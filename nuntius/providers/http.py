"""The one door for outgoing HTTP."""

import logging
import re
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx

CONNECT_TIMEOUT = 5.0
READ_TIMEOUT = 20.0
# Shorter than servers commonly allow: a request written to a connection that the other end is
# just closing looks the same as one that was taken and never answered.
KEEP_ALIVE = 2.0

# httpx logs every address it calls, and a webhook's address may hold a token.
logging.getLogger("httpx").setLevel(logging.WARNING)


class _ThreadState(threading.local):
    client: httpx.Client | None = None
    before_write: Callable[[], None] | None = None


_this_thread = _ThreadState()
_building_tls = threading.Lock()


def client() -> httpx.Client:
    """This thread's own client: httpx's pool slows to a crawl when many threads share it."""
    if _this_thread.client is None:
        _this_thread.client = new_client()
    return _this_thread.client


def close_client() -> None:
    """Close this thread's client, if it has one."""
    if _this_thread.client is not None:
        _this_thread.client.close()
        _this_thread.client = None


def new_client() -> httpx.Client:
    """A client that shares no connection with any other. The caller closes it."""
    with _building_tls:  # or a pool of threads starting together would each build one
        tls = _tls_context()
    return httpx.Client(
        verify=tls,
        trust_env=False,
        follow_redirects=False,
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
        timeout=httpx.Timeout(READ_TIMEOUT, connect=CONNECT_TIMEOUT),
        limits=httpx.Limits(keepalive_expiry=KEEP_ALIVE),
        headers={"User-Agent": "Nuntius"},
        event_hooks={"request": [_watch_for_first_write], "response": [_drop_location]},
    )


@contextmanager
def before_write(hook: Callable[[], None]) -> Iterator[None]:
    """Call `hook` for each request on this thread, once connected and before its first byte.

    If the hook raises, nothing is written and the exception reaches whoever made the request.
    """
    outer, _this_thread.before_write = _this_thread.before_write, hook
    try:
        yield
    finally:
        _this_thread.before_write = outer


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that Retry-After asks for, in either of its forms. The caller caps them."""
    value = response.headers.get("Retry-After", "")
    if re.fullmatch(r"[0-9]{1,10}(\.[0-9]+)?", value):
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    wait = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)
    return max(wait.total_seconds(), 0.0)


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context(trust_env=False)


def _watch_for_first_write(request: httpx.Request) -> None:
    hook = _this_thread.before_write
    if hook is None:
        return
    own_trace = request.extensions.get("trace")

    def trace(event: str, info: dict[str, Any]) -> None:
        if own_trace:
            own_trace(event, info)
        if event == "http11.send_request_headers.started":
            hook()

    request.extensions["trace"] = trace


def _drop_location(response: httpx.Response) -> None:
    # httpx parses a redirect even when it will not follow it, and raises if it is malformed.
    response.headers.pop("Location", None)
