"""A TCP server on loopback that answers badly: never, a byte at a time, or at great length."""

import socketserver
import time
from contextlib import ExitStack, suppress

from tests.support.listening import listening

FLOOD_BYTES = 64 * 1024 * 1024  # far more than the buffers of a socket hold


class RawServer(socketserver.ThreadingTCPServer):
    """Takes each connection through `steps`, which are functions of it, and then closes it."""

    daemon_threads = True

    def __init__(self, *steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps = steps
        self.connections = 0
        self.finished = 0  # connections whose client stayed to the end of the last step
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._listening = ExitStack()
        self._listening.enter_context(listening(self))

    def __exit__(self, *_):
        self._listening.close()


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(OSError):  # the client gave up
            for step in self.server.steps:
                step(self)
            self.server.finished += 1


def read_request(peer):
    length = 0
    while line := peer.rfile.readline().strip().lower():
        if line.startswith(b"content-length:"):
            length = int(line.partition(b":")[2])
    peer.rfile.read(length)


def read_letter(peer):
    """Speak SMTP as far as the final dot."""
    for reply in (b"220 Hello", b"250 Hello", b"250 OK", b"250 OK"):
        peer.wfile.write(reply + b"\r\n")
        peer.rfile.readline()
    peer.wfile.write(b"354 Go on\r\n")
    while peer.rfile.readline() not in (b".\r\n", b""):
        continue


def read_line(peer):
    peer.rfile.readline()


def keep_silent(peer):
    peer.rfile.read()


def say(words):
    return lambda peer: peer.wfile.write(words)


def drip(peer):
    """No one read waits long, but the whole takes ten seconds."""
    for _ in range(500):
        peer.wfile.write(b" ")
        time.sleep(0.02)


def flood(piece=b" "):
    def step(peer):
        block = piece * (65536 // len(piece))
        for _ in range(FLOOD_BYTES // len(block)):
            peer.wfile.write(block)

    return step
