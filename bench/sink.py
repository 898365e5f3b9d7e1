"""One connection to a mail server that says yes to everything, and so costs almost no CPU.

It offers PIPELINING to every client, as most real servers do.
"""

import asyncio

_END_OF_MESSAGE = b"\r\n.\r\n"


class Session(asyncio.Protocol):
    def __init__(self, arrived, delay=0.0):
        """`arrived` is given each message's address. It is answered `delay` seconds later."""
        self._arrived, self._delay = arrived, delay
        self._unread, self._in_message, self._to = b"", False, ""

    def connection_made(self, transport):
        self._transport = transport
        transport.write(b"220 sink\r\n")

    def data_received(self, data):
        if self._in_message:
            self._read_message(data)
        else:
            *commands, self._unread = (self._unread + data).split(b"\r\n")
            self._transport.write(b"".join(map(self._reply_to, commands)))

    def _reply_to(self, command):
        match command[:4].upper():
            case b"EHLO":
                return b"250-sink\r\n250 PIPELINING\r\n"
            case b"RCPT":
                self._to = command.partition(b"<")[2].partition(b">")[0].decode()
            case b"DATA":
                self._in_message = True
                return b"354 Go on\r\n"
        return b"250 OK\r\n"

    def _read_message(self, data):
        """Only its end is kept, since it may be megabytes long."""
        self._unread = (self._unread + data[-len(_END_OF_MESSAGE) :])[-len(_END_OF_MESSAGE) :]
        if self._unread != _END_OF_MESSAGE:
            return
        self._unread, self._in_message = b"", False
        self._arrived(self._to)
        if self._delay:
            asyncio.get_running_loop().call_later(self._delay, self._say_yes)
        else:
            self._say_yes()

    def _say_yes(self):
        self._transport.write(b"250 OK\r\n")
