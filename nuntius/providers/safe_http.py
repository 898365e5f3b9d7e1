"""Addresses that callers supply, kept from reaching the network that Nuntius runs in."""

import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx

from nuntius.providers import deadline, http, sockets

_MOST_URL_CHARACTERS = 2000
_MOST_BYTES_READ = 16 * 1024
_HOST_NAME_OR_IPV6 = re.compile(rb"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9A-Fa-f.]*:[0-9A-Fa-f:.]+")
_LOCAL_NAME = re.compile(r"[^.]*|.*\.(localhost|local|localdomain|internal|lan|home\.arpa|test)")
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


def looks_public(url: str) -> bool:
    """Whether the internet could call this address, judged by its form alone."""
    host = httpx.URL(url).raw_host.decode().rstrip(".")
    try:
        return _is_public(ip_address(host))
    except ValueError:
        return not _LOCAL_NAME.fullmatch(host)


def post(
    url: str, *, content: bytes, headers: Mapping[str, str], allow_private: bool, timeout: float
) -> httpx.Response:
    """POST, and return the answer's status and headers with its body unread.

    The whole call has `timeout` seconds. Raises NotPublic and httpx.TransportError.
    """
    return _call(_Request("POST", content, headers, timeout, 0), url, allow_private)


def ask(
    method: str, url: str, *, content: bytes, headers: Mapping[str, str], allow_private: bool
) -> httpx.Response:
    """As `post`, for an answer whose first few kilobytes are wanted too."""
    request = _Request(method, content, headers, http.READ_TIMEOUT, _MOST_BYTES_READ)
    return _call(request, url, allow_private)


def _call(request: _Request, url: str, allow_private: bool) -> httpx.Response:
    target = _parse(url, allow_private)
    with deadline.within(request.timeout):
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
    addresses = sockets.resolve(target.raw_host.decode(), target.port)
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
    # Connecting by name would resolve it again, perhaps differently. The client is new because
    # a pooled connection to this address may have been verified for another name.
    with http.new_client() as client:
        return client.request(
            request.method,
            target.copy_with(host=address),
            content=request.content,
            headers={**request.headers, "Host": target.netloc.decode()},
            extensions={"sni_hostname": target.raw_host.decode(), "most_bytes": request.most_read},
        )
