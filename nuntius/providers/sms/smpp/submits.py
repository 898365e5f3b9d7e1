"""A text as `submit_sm` PDUs, one for each segment that it was priced at."""

from collections.abc import Callable
from functools import partial

import smpp34

from nuntius.client.checks import segments
from nuntius.providers.sms.contract import OutgoingText
from nuntius.providers.sms.smpp.settings import SmppSettings

DEFAULT_ALPHABET, UCS2 = 0, 8  # data codings
HAS_HEADER = 0x40  # in `esm_class`: the text opens with a user data header

_FINAL_RECEIPT = 1
# Each is a type of number, and a numbering plan.
_INTERNATIONAL, _SHORT_CODE, _NAME = (1, 1), (3, 0), (5, 0)
_LONGEST_SHORT_CODE = 8

Submit = Callable[[int], bytes]  # given its sequence number


def for_text(text: OutgoingText, settings: SmppSettings, joined_by: int) -> list[Submit]:
    """A phone joins parts that carry the same number, `joined_by`. Raises UnicodeEncodeError."""
    pieces, is_gsm = segments.split(text.body), segments.fits_gsm(text.body)
    sender = text.sender.removeprefix("+")
    sender_type, sender_plan = _kind_of(sender)
    is_long = len(pieces) > 1
    valid_for = text.valid_for if settings.validity_period == "send" else None

    def encode(content: bytes, sequence: int) -> bytes:
        return smpp34.SubmitSm(
            sender,
            text.to.removeprefix("+"),
            content,
            service_type=settings.service_type,
            source_addr_ton=sender_type if settings.source_ton is None else settings.source_ton,
            source_addr_npi=sender_plan if settings.source_npi is None else settings.source_npi,
            dest_addr_ton=_INTERNATIONAL[0],
            dest_addr_npi=_INTERNATIONAL[1],
            esm_class=HAS_HEADER if is_long else 0,
            validity_period=_relative_time(valid_for) if valid_for else "",
            registered_delivery=_FINAL_RECEIPT,
            data_coding=DEFAULT_ALPHABET if is_gsm else UCS2,
            sequence_number=sequence,
        ).encode()

    def content_of(piece: str, number: int) -> bytes:
        header = bytes([5, 0, 3, joined_by % 256, len(pieces), number]) if is_long else b""
        if not is_gsm:
            return header + piece.encode("utf-16-be")
        is_latin1 = settings.alphabet == "latin1"
        return header + (piece.encode("latin-1") if is_latin1 else segments.to_gsm(piece))

    return [partial(encode, content_of(piece, n)) for n, piece in enumerate(pieces, start=1)]


def _kind_of(sender: str) -> tuple[int, int]:
    if not sender.isdigit():
        return _NAME
    return _SHORT_CODE if len(sender) <= _LONGEST_SHORT_CODE else _INTERNATIONAL


def _relative_time(seconds: int) -> str:
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    return f"0000{min(days, 99):02}{hours:02}{minutes:02}{seconds:02}000R"
