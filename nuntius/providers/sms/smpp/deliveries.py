"""Reading a `deliver_sm`, which is a delivery receipt or a person's reply."""

import re
from collections.abc import Mapping

import smpp34

from nuntius.client.checks import segments
from nuntius.providers import untrusted
from nuntius.providers.sms.contract import Outcome, Reply, ReplyPart, Report
from nuntius.providers.sms.smpp import pdus
from nuntius.providers.sms.smpp.pdus import Malformed, Pdu
from nuntius.providers.sms.smpp.settings import SmppSettings
from nuntius.providers.sms.smpp.submits import HAS_HEADER, UCS2

_TYPE = 0x3C  # the bits of `esm_class` that say what it is
_REPLY, _RECEIPTS = 0, (0x04, 0x20)  # a final receipt, and one on the way
_NATIONAL = 2  # a type of number

_RECEIPTED_ID, _STATE, _PAYLOAD = 0x001E, 0x0427, 0x0424  # tags of optional fields
_PART_TAGS = (0x020C, 0x020E, 0x020F)  # a long reply's reference, its total, and which this is
_PART_ELEMENTS = {0x00: 3, 0x08: 4}  # the same three in a user data header, and their length

_STATES = "ENROUTE DELIVRD EXPIRED DELETED UNDELIV ACCEPTD UNKNOWN REJECTD"
_WORDS = {bytes([code]): word for code, word in enumerate(_STATES.split(), start=1)}
_NOT_DELIVERED = "EXPIRED DELETED UNDELIV UNDELIVERED UNDELIVERABLE REJECTD REJECTED FAILED"
_OUTCOMES: dict[str, Outcome] = {
    "DELIVRD": "delivered",
    "DELIVERED": "delivered",
    **dict.fromkeys(_NOT_DELIVERED.split(), "undelivered"),
}
_QUOTED_TEXT = re.compile(r"\btext:", re.IGNORECASE)
_UNMARKED_RECEIPT = re.compile(r"id:.{0,200}stat:", re.IGNORECASE)
_FIELD = re.compile(r"(?<!\S)(id|stat|err):(\S+| [^\s:]+(?!\S))", re.IGNORECASE)
_CHARSETS = {
    6: "iso8859-5",
    7: "iso8859-8",
    **dict.fromkeys([UCS2, *range(0x18, 0x1C)], "utf-16-be"),
}
_DEFAULT_ALPHABET = {0, *range(0x10, 0x14), *range(0xF0, 0xF4)}  # alone, or with a message class

Options = Mapping[int, bytes]


class NamesNoText(Exception):
    """A receipt with no usable ID."""


def read(pdu: Pdu, settings: SmppSettings) -> Report | Reply | None:
    """None for the kinds that we never ask for. Raises Malformed, NamesNoText."""
    try:
        delivery = smpp34.decode(pdu.whole)
    except smpp34.SmppError:
        raise Malformed("a deliver_sm that cannot be read") from None
    assert isinstance(delivery, smpp34.DeliverSm)
    options = {option.tag: option.value for option in delivery.tlvs}
    header, content = b"", delivery.short_message + options.get(_PAYLOAD, b"")
    if delivery.esm_class & HAS_HEADER and content:
        header, content = content[1 : 1 + content[0]], content[1 + content[0] :]
    kind = delivery.esm_class & _TYPE
    # A receipt is known by its flags and never by its words, which anyone could type in a reply.
    if kind in _RECEIPTS or (kind == _REPLY and options.keys() >= {_RECEIPTED_ID, _STATE}):
        return _receipt(delivery, options, content, settings)
    return _reply(delivery, options, header, content, settings) if kind == _REPLY else None


def message_id(given: str) -> str | None:
    """One spelling for an ID, as SMSCs vary its case and its padding."""
    found = untrusted.identifier(given.strip())
    return found and (found.lower().lstrip("0") or "0")


def _receipt(
    delivery: smpp34.DeliverSm, options: Options, content: bytes, settings: SmppSettings
) -> Report:
    # Its fields are ASCII, even if they are sent as UCS-2. The words after them are the sender's.
    written = _QUOTED_TEXT.split(content.replace(b"\0", b"").decode("latin-1"), maxsplit=1)[0]
    fields = {name.lower(): value.strip() for name, value in reversed(_FIELD.findall(written))}
    given = pdus.first_string(options.get(_RECEIPTED_ID, b"")) or fields.get("id", "")
    if (provider_id := _as_answered(message_id(given), settings)) is None:
        raise NamesNoText
    word = _WORDS.get(options.get(_STATE, b"")) or untrusted.word(fields.get("stat")).upper()
    error_code = untrusted.word(fields.get("err"))
    return Report(
        provider_id,
        word or "UNKNOWN",
        _OUTCOMES.get(word),
        expired=word == "EXPIRED",
        error_code=error_code if error_code.strip("0") else None,
        to=_number_of(delivery) if settings.receipt_source == "recipient" else None,
    )


def _as_answered(in_receipt: str | None, settings: SmppSettings) -> str | None:
    """The base is a setting and never a guess, since a wrong guess would name another text."""
    if in_receipt is None or settings.receipt_ids == "same":
        return in_receipt
    if settings.receipt_ids == "decimal":
        return f"{int(in_receipt):x}" if re.fullmatch("[0-9]+", in_receipt) else in_receipt
    return str(int(in_receipt, 16)) if re.fullmatch("[0-9a-f]+", in_receipt) else in_receipt


def _reply(
    delivery: smpp34.DeliverSm,
    options: Options,
    header: bytes,
    content: bytes,
    settings: SmppSettings,
) -> Reply:
    part = _part(*(int.from_bytes(options.get(tag, b"")[:2]) for tag in _PART_TAGS))
    words = _words(content, delivery.data_coding, settings).replace("\0", "\ufffd")
    if _UNMARKED_RECEIPT.match(words):  # it may quote a sign-in code, which staff must not see
        words = _QUOTED_TEXT.split(words, maxsplit=1)[0]
    return Reply(
        _number_of(delivery) or untrusted.word(delivery.source_addr),
        untrusted.word(delivery.destination_addr),
        words,
        _part_in(header) or part,
    )


def _part_in(header: bytes) -> ReplyPart | None:
    while len(header) >= 2:
        element, value, header = header[0], header[2 : 2 + header[1]], header[2 + header[1] :]
        if _PART_ELEMENTS.get(element) == len(value):
            return _part(int.from_bytes(value[:-2]), value[-2], value[-1])
    return None


def _part(reference: int, total: int, number: int) -> ReplyPart | None:
    return ReplyPart(reference, total, number) if 1 <= number <= total and 1 < total < 256 else None


def _words(content: bytes, data_coding: int, settings: SmppSettings) -> str:
    if data_coding in _DEFAULT_ALPHABET and settings.alphabet == "gsm":
        return segments.from_gsm(content)
    return content.decode(_CHARSETS.get(data_coding, "latin-1"), errors="replace")


def _number_of(delivery: smpp34.DeliverSm) -> str | None:
    return None if delivery.source_addr_ton == _NATIONAL else untrusted.e164(delivery.source_addr)
