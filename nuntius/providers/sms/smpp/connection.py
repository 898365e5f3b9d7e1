"""A socket to an SMSC, which one thread reads while any number write."""

import select
import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import suppress

from nuntius.providers import deadline, sockets
from nuntius.providers.contract import NoAnswer
from nuntius.providers.sms.smpp.pdus import Framer, Pdu
from nuntius.providers.sms.smpp.settings import SmppSettings

CONNECT_TIMEOUT = 5.0  # for each of the host's addresses, and again for TLS
WRITE_TIMEOUT = 5.0
_MOST_READ = 65536  # more than a TLS record, so that none is left where `poll` cannot see it


class Connection:
    def __init__(self, settings: SmppSettings) -> None:
        """Raises NoAnswer, which says why in words for staff."""
        self._socket = _connect(settings)
        self._socket.setblocking(False)
        self._framer = Framer()
        self._lock = threading.Lock()  # a TLS socket takes one operation at a time
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)

    def read(self, timeout: float) -> Iterator[Pdu]:
        """What has come, or comes in that time. Raises OSError, Malformed."""
        if self._poll.poll(timeout * 1000):
            try:
                with self._lock:
                    data = self._socket.recv(_MOST_READ)
            except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
                return
            if not data:
                raise ConnectionResetError
            yield from self._framer.feed(data)

    def write(self, data: bytes) -> None:
        """Half a PDU would garble the next, so a failure ends the stream. `read` then raises."""
        with self._lock:
            try:
                with deadline.within(WRITE_TIMEOUT):
                    sockets.send(self._socket, data)
            except OSError:
                with suppress(OSError):
                    # Not the TLS socket's own `shutdown`, after which it would write in the clear.
                    socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        with self._lock:
            self._socket.close()


def _connect(settings: SmppSettings) -> socket.socket:
    host, port = settings.host, settings.port_in_use
    tls = _tls_context(settings) if settings.security == "tls" else None
    try:
        plain = sockets.connect(sockets.resolve(host, port), port, CONNECT_TIMEOUT)
    except socket.gaierror:
        raise NoAnswer(f"The host {host} was not found.") from None
    except OSError as error:
        why = error.strerror or "no answer"
        raise NoAnswer(f"No connection could be made to {host}, port {port} ({why}).") from None
    try:
        return sockets.encrypt(plain, tls, host, CONNECT_TIMEOUT) if tls else plain
    except ssl.SSLCertVerificationError as error:
        why = error.verify_message.rstrip(".")
        fix = "Check the host, or set ca_file if the SMSC has an authority of its own."
        raise NoAnswer(f"The SMSC's certificate was not trusted ({why}). {fix}") from None
    except OSError:
        fix = "Check the port, or set security to none if the SMSC has no TLS."
        raise NoAnswer(f"The SMSC did not speak TLS on port {port}. {fix}") from None


def _tls_context(settings: SmppSettings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.ca_file)
    except OSError:
        raise NoAnswer("No certificate could be read from the CA file.") from None
