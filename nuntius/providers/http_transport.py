"""An httpx transport that bounds the time of a whole request, and the size of its answer."""

import select
import socket
import ssl
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import httpcore
import httpx

from nuntius.providers import deadline, sockets

LONGEST_REQUEST = 25.0  # unless the request's `seconds` extension says otherwise
MOST_BYTES_READ = 1024 * 1024  # unless the request's `most_bytes` extension says otherwise
# Shorter than servers commonly allow: a request written to a connection that the other end is
# just closing looks the same as one that was taken and never answered.
KEEP_ALIVE = 2.0

_GZIP_OR_DEFLATE = zlib.MAX_WBITS | 32

pace_hook: ContextVar[Callable[[], None] | None] = ContextVar("pace_hook", default=None)


class Transport(httpx.HTTPTransport):
    """Reads each answer before it returns. A body over the limit is cut short."""

    def __init__(self, tls: ssl.SSLContext) -> None:
        # httpx's own constructor only builds this pool, and cannot be given a network backend.
        self._pool = httpcore.ConnectionPool(
            ssl_context=tls, keepalive_expiry=KEEP_ALIVE, network_backend=_Network()
        )

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        most_bytes = request.extensions.get("most_bytes", MOST_BYTES_READ)
        seconds = request.extensions.get("seconds", LONGEST_REQUEST)
        with deadline.within(seconds), closing(super().handle_request(request)) as answer:
            body = _first_bytes(answer.iter_raw(), most_bytes)
        # Unpacked here, because httpx would let a small body grow to any size.
        if answer.headers.pop("Content-Encoding", None):
            with suppress(zlib.error):
                body = zlib.decompressobj(_GZIP_OR_DEFLATE).decompress(body, most_bytes)
        return httpx.Response(
            answer.status_code, headers=answer.headers, stream=httpx.ByteStream(body)
        )


def _first_bytes(pieces: Iterator[bytes], most: int) -> bytes:
    body = bytearray()
    while len(body) < most and (piece := next(pieces, b"")):
        body += piece
    return bytes(body[:most])


class _Network(httpcore.NetworkBackend):
    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        with _raising(httpcore.ConnectTimeout, httpcore.ConnectError):
            return _Stream(sockets.connect(sockets.resolve(host, port), port, timeout))


class _Stream(httpcore.NetworkStream):
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._is_writing = False  # a write that follows a read begins a new request

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore.NetworkStream:
        with _raising(httpcore.ConnectTimeout, httpcore.ConnectError):
            return _Stream(sockets.encrypt(self._connection, ssl_context, server_hostname, timeout))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if not self._is_writing:
            try:
                sockets.take_turn(self._connection, pace_hook.get())
            except sockets.TurnMissed:
                raise httpcore.PoolTimeout("The request's turn came too late.") from None
            self._is_writing = True
        with _raising(httpcore.WriteTimeout, httpcore.WriteError):
            sockets.send(self._connection, buffer, timeout)

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        self._is_writing = False
        with _raising(httpcore.ReadTimeout, httpcore.ReadError):
            return sockets.receive(self._connection, max_bytes, timeout)

    def close(self) -> None:
        self._connection.close()

    def get_extra_info(self, info: str) -> Any:
        if info != "is_readable":  # how the pool finds that an idle connection has been closed
            return None
        poll = select.poll()
        poll.register(self._connection, select.POLLIN)
        return bool(poll.poll(0))


@contextmanager
def _raising(on_timeout: type[Exception], otherwise: type[Exception]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise (on_timeout if isinstance(error, TimeoutError) else otherwise)(error) from error
