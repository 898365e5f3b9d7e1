"""A web process: gunicorn starts and watches it, and waitress speaks HTTP in it.

Waitress reads each whole request, and writes each answer, in one loop that never blocks, so a slow
caller takes no thread. This adds what waitress lacks: a limit on dripping, each route's own limit
on its body, a look at the key before a large body is kept, a limit on all that is buffered, and a
graceful stop.
"""

import logging
import os
import resource
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

from gunicorn.workers import base
from waitress import create_server, wasyncore
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import WSGITask

from nuntius.operations.web_threads import Threads

KIB = 1024
SLOWEST_PACE = KIB  # bytes a second, in either direction
MOST_SECONDS_BEHIND = 30
MOST_SECONDS_BEHIND_WHEN_STOPPING = 2
LONGEST_STOP = 45  # within gunicorn's `graceful_timeout`, with time left to record what was sent
MOST_CONNECTIONS = 1000
MOST_BUFFERED = 128 * KIB * KIB
MOST_FROM_A_STRANGER = 256 * KIB  # of a body, before its key has been looked at
MOST_CHUNK_FRAMING = KIB * KIB
SWEEP_EVERY = 0.25
ACCEPT_PAUSE = 0.001

_SETTINGS = {
    "max_request_header_size": 64 * KIB,
    "recv_bytes": 64 * KIB,
    "inbuf_overflow": 256 * KIB,  # more than this goes to a temporary file
    "outbuf_overflow": 256 * KIB,
    "outbuf_high_watermark": KIB * KIB,  # a download waits once it is this far ahead of its reader
    "clear_untrusted_proxy_headers": False,  # NUNTIUS_PROXIES says which to trust
    "ident": "Nuntius",
    # Waitress would stop accepting at this limit, which is what slow callers must not cause.
    "connection_limit": sys.maxsize,
    "max_request_body_size": sys.maxsize,  # each route has its own
}
_SOCKET_OPTIONS = [
    (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
    # Without this, the kernel would buffer megabytes of an answer and hide a slow reader.
    (socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, 64 * KIB),
]


class Worker(base.Worker):  # type: ignore[misc]
    """Handles only HTTP. `processes.begin_web_process` sets the app's callbacks below."""

    is_too_large: Callable[[str, str, int], bool]  # a body, by its method, path and length
    is_worth_reading: Callable[[str, str, str], bool]  # by its method, path and Authorization

    def init_process(self) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # or it warns of every burst
        # Each connection may have a temporary file too, and 1,024 open files is a common limit.
        _, most_allowed = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_allowed, 10_000), most_allowed))
        self.threads = Threads()
        self._polled: dict[int, Any] = {}
        self._swept_at = self._accepts_at = 0.0
        super().init_process()

    def keep_extra_threads(self, extra: int) -> None:
        self.threads.keep(self.cfg.threads, extra)

    def run(self) -> None:
        self.keep_extra_threads(0)
        self._server = create_server(
            self.wsgi,
            self._polled,
            _dispatcher=self.threads,
            sockets=[self.sockets[0].sock],
            backlog=self.cfg.backlog,
            **_SETTINGS,
        )
        self._server.adj.socket_options = _SOCKET_OPTIONS
        self._server.channel_class = partial(_Connection, self)
        while self.alive:
            self._turn_sharing_connections()
        self._finish_requests()

    def _turn_sharing_connections(self) -> None:
        """With a connection for each thread, pause after each new one so that another can accept.

        Otherwise the first process to wake takes all of a client's pool, and the other stays idle.
        """
        had = len(self._server.active_channels)
        self._server.accepting = time.monotonic() >= self._accepts_at
        self._turn(SWEEP_EVERY if self._server.accepting else ACCEPT_PAUSE)
        if len(self._server.active_channels) >= max(had + 1, self.cfg.threads):
            self._accepts_at = time.monotonic() + ACCEPT_PAUSE

    def _finish_requests(self) -> None:
        wasyncore.dispatcher.close(self._server)  # its own `close` would cut off the threads too
        give_up_at = time.monotonic() + LONGEST_STOP
        while time.monotonic() < give_up_at:
            self._sweep()
            if not (self._server.active_channels or self.threads.active_count):
                return
            self._turn(timeout=0.05)

    def _turn(self, timeout: float) -> None:
        wasyncore.loop(timeout, use_poll=True, map=self._polled, count=1)
        if len(self._server.active_channels) > MOST_CONNECTIONS:
            self._make_way()
        if time.monotonic() >= self._swept_at + SWEEP_EVERY:
            self._sweep()

    def _make_way(self) -> None:
        """Close the slowest caller's connection, to make room for the newest."""
        waited_on = (each for each in self._server.active_channels.values() if each.is_waited_on)
        if slowest := min(waited_on, key=attrgetter("behind_since"), default=None):
            slowest.handle_close()

    def _sweep(self) -> None:
        self._swept_at = now = time.monotonic()
        self.notify()
        if self.ppid != os.getppid():
            self.alive = False
        buffered = 0
        for connection in sorted(self._server.active_channels.values(), key=attrgetter("buffered")):
            if not connection.is_waited_on:
                connection.behind_since = now
                continue
            buffered += connection.buffered
            if now - connection.behind_since > connection.patience or buffered > MOST_BUFFERED:
                connection.handle_close()


class _Request(HTTPRequestParser):  # type: ignore[misc]
    """Ends as soon as its body is known to be unwanted, so that the app can refuse it."""

    completed: bool
    is_cut_short = False
    is_vetted = is_being_vetted = False
    _is_from_a_stranger = False

    def __init__(self, adj: Any, worker: Worker) -> None:
        super().__init__(adj)
        self._worker = worker

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.completed or self.body_rcv is None:
            return consumed
        if not (self._is_from_a_stranger or self._is_too_large()):
            return consumed
        # Every route refuses this length, so none can mistake a cut body for a whole one.
        self.headers |= {"CONTENT_LENGTH": str(sys.maxsize), "CONNECTION": "close"}
        self.completed = self.is_cut_short = True
        self.expect_continue = False
        return len(data)

    @property
    def key(self) -> str:
        return str(self.headers.get("AUTHORIZATION", "").rpartition(" ")[2])

    @property
    def needs_vetting(self) -> bool:
        return not self.is_vetted and self.body_bytes_received > MOST_FROM_A_STRANGER

    def vet(self) -> None:
        try:
            asked = (self.command, self._decoded_path, self.headers.get("AUTHORIZATION", ""))
            self._is_from_a_stranger = not self._worker.is_worth_reading(*asked)
        finally:
            self.is_vetted, self.is_being_vetted = True, False

    @property
    def _decoded_path(self) -> str:
        return str(self.path.encode("latin-1").decode(errors="replace"))

    def _is_too_large(self) -> bool:
        kept = len(self.body_rcv)
        if self.body_bytes_received - kept > MOST_CHUNK_FRAMING:
            return True
        length = max(kept, self.content_length)
        return self._worker.is_too_large(self.command, self._decoded_path, length)


class _Vetting(NamedTuple):
    """A task for waitress's threads, since the loop must not wait for the database."""

    request: _Request
    wake_the_loop: Callable[[], None]

    @property
    def key(self) -> str:
        return self.request.key

    def service(self) -> None:
        with suppress(Exception):  # the body is then read, and the app meets the same fault
            self.request.vet()
        self.wake_the_loop()

    def cancel(self) -> None:
        """Called when the process is stopping. There is nothing to undo."""


class _Task(WSGITask):  # type: ignore[misc]
    def write(self, data: bytes) -> None:
        super().write(data)
        if self.chunked_response:
            # Waitress waits for a slow reader before each write. By the last write, a download has
            # left the waiting room, so wait after each write instead.
            self.channel._flush_outbufs_below_high_watermark()


class _Connection(HTTPChannel):  # type: ignore[misc]
    task_class = _Task
    close_when_flushed: bool

    def __init__(self, worker: Worker, *arguments: Any, **options: Any) -> None:
        self._worker = worker
        self._is_discarding = False
        self.parser_class = partial(_Request, worker=worker)
        self.behind_since = time.monotonic()
        super().__init__(*arguments, **options)

    @property
    def key(self) -> str:
        """The API key of the next request to be served."""
        return str(self.requests[0].key)

    @property
    def is_waited_on(self) -> bool:
        """Whether the next move is the caller's, and not the app's."""
        if self._is_being_vetted:
            return False
        return not self.requests or self.total_outbufs_len >= self.adj.outbuf_high_watermark

    @property
    def patience(self) -> float:
        if not self._worker.alive:
            return MOST_SECONDS_BEHIND_WHEN_STOPPING
        return self._worker.cfg.keepalive if self._is_idle else MOST_SECONDS_BEHIND

    @property
    def buffered(self) -> int:
        incoming = self.request.body_bytes_received if self.request else 0
        return int(incoming + self.total_outbufs_len)

    @property
    def _is_being_vetted(self) -> bool:
        return bool(self.request and self.request.is_being_vetted)

    @property
    def _is_idle(self) -> bool:
        return not (self.request or self.total_outbufs_len or self._is_discarding)

    def received(self, data: bytes) -> None:
        if self._is_discarding:
            return
        if self._is_idle:
            self.behind_since = time.monotonic()
        self._catch_up(len(data))
        super().received(data)
        if self.request and self.request.needs_vetting:
            self.request.is_being_vetted = True
            self.server.add_task(_Vetting(self.request, self.server.pull_trigger))

    def readable(self) -> bool:
        return bool(super().readable()) and not self._is_being_vetted

    def send(self, data: bytes, do_close: bool = True) -> int:
        sent: int = super().send(data, do_close)
        self._catch_up(sent)
        return sent

    def _catch_up(self, moved: int) -> None:
        self.behind_since = min(time.monotonic(), self.behind_since + moved / SLOWEST_PACE)

    def service(self) -> None:
        request, *pipelined = self.requests
        if pipelined or not self._worker.alive:  # unread answers to a pipeline would hold a thread
            request.headers["CONNECTION"] = "close"
        self._is_discarding = request.is_cut_short
        self.behind_since = time.monotonic()
        super().service()

    def writable(self) -> bool:
        """False while a thread is sending the answer itself, since the loop would only spin."""
        return bool(super().writable() and (self.is_waited_on or self.will_close))

    def handle_write(self) -> None:
        if self._is_discarding and self.close_when_flushed and not self.total_outbufs_len:
            # Closing while the caller is still sending would reset the connection and lose the
            # refusal.
            self.close_when_flushed = False
            self.socket.shutdown(socket.SHUT_WR)
        else:
            super().handle_write()
