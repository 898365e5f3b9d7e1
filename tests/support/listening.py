"""Running one of `socketserver`'s servers on a thread. `serve_forever` would poll for its stop."""

import socket
import threading
from contextlib import contextmanager


@contextmanager
def listening(server):
    """On leaving, its port is closed. Connections that are already open are left alone."""
    stopping = threading.Event()

    def accept_until_stopped():
        while not stopping.is_set():
            server.handle_request()

    thread = threading.Thread(target=accept_until_stopped, daemon=True)
    server.verify_request = lambda *_: not stopping.is_set()
    thread.start()
    try:
        yield server
    finally:
        stopping.set()
        socket.create_connection(server.server_address).close()  # wakes the thread
        thread.join()
        server.server_close()
