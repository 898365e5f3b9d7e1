"""Cutting a stream into PDUs, and writing those that `smpp34` has no class for."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from nuntius.providers.sms.smpp.settings import SmppSettings

RESPONSE = 0x80000000  # added to a request's command
LAST_SEQUENCE = 0x7FFFFFFF
LARGEST = 66 * 1024  # bytes: the longest `message_payload`, and room for the other fields

_HEADER = struct.Struct("!4I")
_VERSION = 0x34


class Command(IntEnum):
    SUBMIT = 0x04
    DELIVER = 0x05
    UNBIND = 0x06
    BIND_TRANSCEIVER = 0x09
    ENQUIRE_LINK = 0x15
    ALERT = 0x102
    GENERIC_NACK = RESPONSE


class Malformed(Exception):
    """What the SMSC sent is not SMPP. The message says how, and quotes none of it."""


class Pdu(NamedTuple):
    command: int
    status: int
    sequence: int
    whole: bytes

    @property
    def body(self) -> bytes:
        return self.whole[_HEADER.size :]


class Framer:
    """A read may hold several PDUs, or part of one."""

    def __init__(self) -> None:
        self._unread = bytearray()

    def feed(self, data: bytes) -> Iterator[Pdu]:
        """Raises Malformed, after giving the PDUs that came before the fault."""
        self._unread += data
        while len(self._unread) >= 4:
            length = int.from_bytes(self._unread[:4])
            if not _HEADER.size <= length <= LARGEST:
                raise Malformed(f"a PDU whose length is given as {length:,} bytes")
            if len(self._unread) < length:
                return
            whole = bytes(self._unread[:length])
            del self._unread[:length]
            _, command, status, sequence = _HEADER.unpack_from(whole)
            yield Pdu(command, status, sequence, whole)


def encode(command: int, sequence: int, *, status: int = 0, body: bytes = b"") -> bytes:
    return _HEADER.pack(_HEADER.size + len(body), command, status, sequence) + body


def bind(settings: SmppSettings, sequence: int) -> bytes:
    names = (settings.system_id, settings.password, settings.system_type)
    any_address = bytes(3)  # a type of number, a numbering plan and an empty range
    body = b"".join(name.encode() + b"\0" for name in names) + bytes([_VERSION]) + any_address
    return encode(Command.BIND_TRANSCEIVER, sequence, body=body)


def deliver_response(sequence: int, status: int) -> bytes:
    return encode(Command.DELIVER | RESPONSE, sequence, status=status, body=b"\0")


def first_string(octets: bytes) -> str:
    return octets.partition(b"\0")[0].decode("latin-1")
