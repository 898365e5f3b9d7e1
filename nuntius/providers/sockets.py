"""Socket operations that end by the deadline. HTTP and SMTP are both spoken through them.

Each raises OSError, which is TimeoutError when its time runs out.
"""

import errno
import select
import socket
import ssl
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from nuntius.providers import deadline

ResultT = TypeVar("ResultT")

_NOTICEABLE_WAIT = 0.05


class TurnMissed(Exception):
    """The message's turn came too late to use this connection. None of it was written."""


def resolve(host: str, port: int | None) -> list[str]:
    """The one step that cannot be cut short: only the system resolver's own time-outs bound it."""
    with deadline.around_calls():
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(endpoint[0]) for *_, endpoint in found))


def connect(addresses: Sequence[str], port: int, timeout: float | None) -> socket.socket:
    """To the first of the IP addresses that answers. Each has `timeout` seconds."""

    def connect_to(address: str) -> socket.socket:
        connection = socket.create_connection((address, port), deadline.left(timeout))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    *preferred, last = addresses
    for address in preferred:
        with suppress(OSError):
            return connect_to(address)
    return connect_to(last)


def encrypt(
    plain: socket.socket, context: ssl.SSLContext, host: str | None, timeout: float | None = None
) -> ssl.SSLSocket:
    with plain:  # closed on failure; on success the TLS socket has taken it over
        plain.settimeout(deadline.left(timeout))  # `ssl` applies it to the whole handshake
        return context.wrap_socket(plain, server_hostname=host)


def receive(connection: socket.socket, most_bytes: int, timeout: float | None = None) -> bytes:
    if not (isinstance(connection, ssl.SSLSocket) and connection.pending()):
        # Wait first, as the answer has seldom arrived yet.
        _wait(connection, select.POLLIN, timeout)
    return _when_ready(connection, connection.recv, most_bytes, select.POLLIN, timeout)


def send(connection: socket.socket, data: bytes, timeout: float | None = None) -> None:
    unsent = memoryview(data)
    while unsent:
        deadline.left()
        unsent = unsent[_when_ready(connection, connection.send, unsent, select.POLLOUT, timeout) :]


def _when_ready(
    connection: socket.socket,
    operation: Callable[[Any], ResultT],
    argument: object,
    event: int,
    timeout: float | None,
) -> ResultT:
    """Try the operation, and wait with `poll` until it can be done.

    The socket is non-blocking, because setting a time-out for each operation would double its cost.
    """
    if connection.gettimeout() != 0:
        connection.setblocking(False)
    while True:
        try:
            return operation(argument)
        except BlockingIOError:
            _wait(connection, event, timeout)
        except ssl.SSLWantReadError:
            _wait(connection, select.POLLIN, timeout)
        except ssl.SSLWantWriteError:
            _wait(connection, select.POLLOUT, timeout)


def _wait(connection: socket.socket, event: int, timeout: float | None) -> None:
    if connection.fileno() < 0:
        raise OSError(errno.EBADF, "The connection is closed.")
    poll = select.poll()
    poll.register(connection, event)
    if not poll.poll(deadline.left(timeout) * 1000):
        raise TimeoutError("The other end did not answer in time.")


def take_turn(connection: socket.socket, admit: Callable[[], None] | None) -> None:
    """Wait for the pace, just before a message's first byte. Raises TurnMissed.

    The wait is ours and not the provider's, so it must never leave a message in doubt. It uses
    none of the time to answer, and nothing is written if the provider hung up meanwhile.
    """
    if admit:
        began = time.monotonic()
        admit()
        waited = time.monotonic() - began
        if not deadline.give_back(waited) or (waited > _NOTICEABLE_WAIT and _has_left(connection)):
            raise TurnMissed
    try:
        deadline.left()
    except TimeoutError:
        raise TurnMissed from None


def _has_left(connection: socket.socket) -> bool:
    """Whether the server has hung up. It owes us no reply, so anything readable is its goodbye."""
    connection.settimeout(0)
    try:
        connection.recv(1)
    except OSError as error:
        return not isinstance(error, BlockingIOError | ssl.SSLWantReadError)
    return True
