"""One connection to a mail server that says yes to everything, and so costs almost no CPU."""

import asyncio


class Session(asyncio.Protocol):
    def __init__(self, arrived, delay=0.0):
        """`arrived` is given each message's address. It is answered `delay` seconds later."""
        self._arrived, self._delay = arrived, delay
        self._buffer, self._in_message, self._to = b"", False, ""

    def connection_made(self, transport):
        self._transport = transport
        transport.write(b"220 sink\r\n")

    def data_received(self, data):
        # Only a message's end matters, and it may be megabytes long.
        self._buffer = self._buffer[-5:] + data[-5:] if self._in_message else self._buffer + data
        if not self._buffer.endswith(b"\r\n.\r\n" if self._in_message else b"\r\n"):
            return
        said, self._buffer = self._buffer, b""
        if self._in_message:
            self._in_message = False
            self._arrived(self._to)
            if self._delay:
                asyncio.get_running_loop().call_later(self._delay, self._say_yes)
                return
        elif said.upper() == b"DATA\r\n":
            self._in_message = True
            self._transport.write(b"354 Go on\r\n")
            return
        elif said.upper().startswith(b"RCPT"):
            self._to = said.partition(b"<")[2].partition(b">")[0].decode()
        self._say_yes()

    def _say_yes(self):
        self._transport.write(b"250 OK\r\n")
