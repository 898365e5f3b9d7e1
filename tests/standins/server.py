"""A threaded HTTP/1.1 server on loopback that can be held, stopped and started again."""

import json
import socket
import socketserver
import threading
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler

from tests.support.listening import listening
from tests.support.ports import free_port


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # as sent, with any query
    headers: Message  # names match in any case
    body: bytes
    client_port: int  # the same for requests that share a connection

    @property
    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Reply:
    status: int
    body: object = b""  # bytes, or a value to send as JSON
    headers: dict = field(default_factory=dict)


class Server(ABC):
    """Listens from the moment it is made. Subclasses give `answer`."""

    def __init__(self):
        self._lock = threading.Lock()
        self._released = threading.Event()
        self._released.set()
        self._listener = None
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.release()

    @abstractmethod
    def answer(self, request):
        """A Reply, or None to close the connection without one."""

    def hold(self):
        """Record what arrives, but keep its answer back until `release`."""
        self._released.clear()

    def release(self):
        self._released.set()

    def start(self):
        if self._listener is None:
            self._listener = _Listener(self.port, self.answer)

    def stop(self):
        """Refuse new connections and cut those that are open."""
        if self._listener is not None:
            self._listener.close()
            self._listener = None


class _Listener(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(self, port, answer):
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer = answer
        self._connections = set()
        self._listening = ExitStack()
        self._listening.enter_context(listening(self))

    def process_request(self, request, client_address):
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request):
        self._connections.discard(request)
        super().shutdown_request(request)

    def close(self):
        self._listening.close()
        for connection in self._connections.copy():
            with suppress(OSError):  # it ended by itself meanwhile
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill clients on purpose
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        request = Request(self.command, self.path, self.headers, body, self.client_address[1])
        if len(body) == length and (reply := self.server.answer(request)):
            self._write(reply)
        else:
            self.close_connection = True

    def do_GET(self):
        self.do_POST()

    def do_PUT(self):
        self.do_POST()

    def do_DELETE(self):
        self.do_POST()

    def log_message(self, *_):
        """Keep the test output quiet."""

    def _write(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        usual = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
