"""All outgoing HTTP. Each request has a deadline, and only so much of its answer is read."""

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

import httpx

from nuntius.providers.http_transport import Transport, pace_hook

CONNECT_TIMEOUT = 5.0
READ_TIMEOUT = 20.0
# Only these come before the first byte is written. After any other, the request may have arrived.
NEVER_WRITTEN = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.PoolTimeout,  # the wait for the pace outlasted the connection
    httpx.UnsupportedProtocol,
    httpx.InvalidURL,
    httpx.LocalProtocolError,  # a key that cannot go in a header
    UnicodeError,  # a host name that cannot go in a DNS query
)
ERRORS = (httpx.HTTPError, *NEVER_WRITTEN)  # all that a request can raise

_TIMEOUT = httpx.Timeout(READ_TIMEOUT, connect=CONNECT_TIMEOUT)
_USER_AGENT = "Nuntius"

# httpx logs every address it calls, and a webhook's address may hold a token.
logging.getLogger("httpx").setLevel(logging.WARNING)


class _ThreadState(threading.local):
    transport: Transport | None = None
    client: httpx.Client | None = None


_this_thread = _ThreadState()
_building_tls = threading.Lock()


def client() -> httpx.Client:
    """This thread's own client: httpx's pool slows to a crawl when many threads share it."""
    if _this_thread.client is None:
        _this_thread.client = _client_on(_own_transport())
    return _this_thread.client


def send(request: httpx.Request) -> httpx.Response:
    """Like `client().send`, but a third cheaper, as it skips cookies and redirects."""
    if (url := request.url).userinfo:
        request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
    request.headers["User-Agent"] = _USER_AGENT
    request.extensions["timeout"] = _TIMEOUT.as_dict()
    response = _own_transport().handle_request(request)
    response.request = request
    response.read()
    return response


def close_client() -> None:
    """Close this thread's connections, if it has any."""
    if held := _this_thread.client or _this_thread.transport:
        held.close()
    _this_thread.client = _this_thread.transport = None


def new_client() -> httpx.Client:
    """A client that shares no connection with any other. The caller closes it."""
    return _client_on(_new_transport())


@contextmanager
def before_write(hook: Callable[[], None]) -> Iterator[None]:
    """Call `hook` for each request on this thread, once connected and before its first byte.

    The time that it takes does not count against the request's deadline.
    If the hook raises, nothing is written and the exception reaches whoever made the request.
    """
    outer = pace_hook.set(hook)
    try:
        yield
    finally:
        pace_hook.reset(outer)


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


def _client_on(transport: Transport) -> httpx.Client:
    return httpx.Client(
        transport=transport,
        trust_env=False,
        follow_redirects=False,
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
        timeout=_TIMEOUT,
        headers={"User-Agent": _USER_AGENT, "Accept-Encoding": "identity"},
        event_hooks={"response": [_drop_location]},
    )


def _own_transport() -> Transport:
    if _this_thread.transport is None:
        _this_thread.transport = _new_transport()
    return _this_thread.transport


def _new_transport() -> Transport:
    with _building_tls:  # or a pool of threads starting together would each build one
        tls = _tls_context()
    return Transport(tls)


@cache
def _tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context(trust_env=False)


def _drop_location(response: httpx.Response) -> None:
    # httpx parses a redirect even when it will not follow it, and raises if it is malformed.
    response.headers.pop("Location", None)
