"""Addresses that callers supply, kept from reaching the network that Nuntius runs in."""

import re
import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any, NamedTuple

import httpx

from nuntius.providers import http

_MOST_URL_CHARACTERS = 2000
_MOST_BYTES_READ = 16 * 1024
_HOST_NAME_OR_IPV6 = re.compile(rb"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9A-Fa-f.]*:[0-9A-Fa-f:.]+")
_MALFORMED = "The address is not a well-formed URL. Write it as https://host/path."

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# `is_global` passes these, on some versions of Python or on all.
_NOT_REALLY_GLOBAL = (
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("224.0.0.0/4"),  # multicast
)


class NotPublic(Exception):
    """Nuntius will not call this address. The message says why, and does not repeat it."""


class _Request(NamedTuple):
    method: str
    content: bytes
    headers: Mapping[str, str]
    timeout: float
    most_read: int


def check_url(url: str, *, allow_private: bool) -> None:
    """Judge an address as it is registered. Raises NotPublic."""
    target = _parse(url, allow_private)
    if not allow_private:
        # The name may not exist yet, and each attempt checks again.
        with suppress(socket.gaierror):
            resolve(target, allow_private)


def post(
    url: str, *, content: bytes, headers: Mapping[str, str], allow_private: bool, timeout: float
) -> httpx.Response:
    """POST, and return the answer's status and headers with its body unread.

    Once connected, the receiver has `timeout` seconds in all.
    Raises NotPublic and httpx.TransportError.
    """
    return _call(_Request("POST", content, headers, timeout, 0), url, allow_private)


def ask(
    method: str, url: str, *, content: bytes, headers: Mapping[str, str], allow_private: bool
) -> httpx.Response:
    """As `post`, for an answer whose first few kilobytes are wanted too."""
    plain = {**headers, "Accept-Encoding": "identity"}
    request = _Request(method, content, plain, http.READ_TIMEOUT, _MOST_BYTES_READ)
    return _call(request, url, allow_private)


def _call(request: _Request, url: str, allow_private: bool) -> httpx.Response:
    target = _parse(url, allow_private)
    try:
        *preferred, last = resolve(target, allow_private)
    except socket.gaierror as error:
        raise httpx.ConnectError("The host name does not resolve.") from error
    for address in preferred:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return _call_at(address, target, request)
    return _call_at(last, target, request)


def _parse(url: str, allow_private: bool) -> httpx.URL:
    if len(url) > _MOST_URL_CHARACTERS or " " in url or not url.isprintable():
        raise NotPublic(_MALFORMED)
    try:
        target = httpx.URL(url)
    except httpx.InvalidURL:
        raise NotPublic(_MALFORMED) from None
    if (
        target.scheme not in ("http", "https")
        or not _HOST_NAME_OR_IPV6.fullmatch(target.raw_host)
        or not (target.port is None or 0 < target.port < 2**16)
    ):
        raise NotPublic(_MALFORMED)
    if target.userinfo:
        raise NotPublic("The address holds a user name or password. Take them out.")
    if target.scheme != "https" and not allow_private:
        raise NotPublic("The address must start with https://.")
    return target


def resolve(target: httpx.URL, allow_private: bool) -> list[str]:
    """The IP addresses to connect to. Raises NotPublic and socket.gaierror."""
    found = socket.getaddrinfo(target.raw_host.decode(), target.port, type=socket.SOCK_STREAM)
    addresses = list(dict.fromkeys(str(endpoint[0]) for *_, endpoint in found))
    if not allow_private and not all(_is_public(ip_address(each)) for each in addresses):
        raise NotPublic("The address leads to a private or reserved network. Use a public one.")
    return addresses


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not any(address in each for each in _NOT_REALLY_GLOBAL)
    if address in _NAT64:
        return _is_public(IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return _is_public(carried)
    return address.is_global and address in _GLOBAL_UNICAST


def _call_at(address: str, target: httpx.URL, request: _Request) -> httpx.Response:
    method, content, headers, timeout, most_read = request
    # Connecting by name would resolve it again, perhaps differently. The client is new because
    # a pooled connection to this address may have been verified for another name.
    with http.new_client() as client, ExitStack() as deadline:

        def trace(event: str, info: dict[str, Any]) -> None:
            if event == "connection.connect_tcp.complete":
                connection = info["return_value"].get_extra_info("socket")
                deadline.enter_context(_hung_up_after(timeout, connection))

        with client.stream(
            method,
            target.copy_with(host=address),
            content=content,
            headers={**headers, "Host": target.netloc.decode()},
            timeout=httpx.Timeout(timeout, connect=min(timeout, http.CONNECT_TIMEOUT)),
            extensions={"sni_hostname": target.raw_host.decode(), "trace": trace},
        ) as response:
            return _with_start_of_body(response, most_read) if most_read else response


def _with_start_of_body(response: httpx.Response, most: int) -> httpx.Response:
    body = b""
    for piece in response.iter_raw():
        if len(body := body + piece) >= most:
            break
    # Never decoded, so a small body cannot unpack into a huge one.
    response.headers.pop("Content-Encoding", None)
    return httpx.Response(response.status_code, headers=response.headers, content=body[:most])


@contextmanager
def _hung_up_after(seconds: float, connection: socket.socket) -> Iterator[None]:
    """httpx times each read alone, so an answer sent byte by byte could hold a worker for days."""
    overdue = threading.Event()

    def hang_up() -> None:
        overdue.set()
        with suppress(OSError):  # the receiver hung up first
            duplicate.shutdown(socket.SHUT_RDWR)

    with connection.dup() as duplicate:  # starting TLS detaches the original
        timer = threading.Timer(seconds, hang_up)
        timer.daemon = True
        timer.start()
        try:
            yield
        except httpx.TransportError as error:
            if overdue.is_set():
                raise httpx.ReadTimeout("The receiver did not answer in time.") from error
            raise
        finally:
            timer.cancel()
            timer.join()
