"""Our own reading of PDUs, receipts and replies: known forms, and seeded fuzzing."""

import random
from contextlib import suppress

import pytest
import smpp34

from nuntius.providers.sms.contract import Reply, Report
from nuntius.providers.sms.smpp import deliveries, pdus
from nuntius.providers.sms.smpp.pdus import Framer, Malformed
from nuntius.providers.sms.smpp.settings import SmppSettings

RECEIPT = (
    b"id:4711 sub:001 dlvrd:001 submit date:2701150800 done date:2701150801"
    b" stat:DELIVRD err:000 text:Your code is 482913"
)
BASES = ("same", "decimal", "hex")
SETTINGS = {
    base: SmppSettings(host="smsc", system_id="a", password="b", receipt_ids=base) for base in BASES
}


def deliver_sm(content, tlvs=(), **fields):
    options = [smpp34.Tlv(*each) for each in tlvs]
    return smpp34.DeliverSm("233241112222", "1234", content, tlvs=options, **fields).encode()


def read(whole, base="same"):
    [pdu] = Framer().feed(whole)
    return deliveries.read(pdu, SETTINGS[base])


@pytest.mark.parametrize(
    ("content", "tlvs", "said"),
    [
        (RECEIPT, [], ("4711", "delivered", None)),
        (b"id:00AB12 stat:UNDELIV", [], ("ab12", "undelivered", None)),
        (b"ID: 7 Stat: rejectd Err: 045 Text: x", [], ("7", "undelivered", "045")),
        (b"stat:DELETED id:0000", [], ("0", "undelivered", None)),
        (b"id:7 stat:ACCEPTD", [], ("7", None, None)),
        (b"id:7 stat:UNKNOWN", [], ("7", None, None)),
        (b"id:7 stat: err:001", [], ("7", None, "001")),
        (b"id:7 text:stat:DELIVRD id:8 stat:DELIVRD", [], ("7", None, None)),
        ("id:7 stat:DELIVRD".encode("utf-16-be"), [], ("7", "delivered", None)),
        (b"", [(0x424, RECEIPT)], ("4711", "delivered", None)),
        (RECEIPT, [(0x1E, b"9f\0"), (0x427, b"\5")], ("9f", "undelivered", None)),
        (b"", [(0x1E, b"a-B"), (0x427, b"\1")], ("a-b", None, None)),
    ],
)
def test_receipts_as_smscs_write_them(content, tlvs, said):
    report = read(deliver_sm(content, tlvs, esm_class=4))
    assert (report.provider_id, report.outcome, report.error_code) == said


@pytest.mark.parametrize("content", [b"", b"stat:DELIVRD", b"id: stat:DELIVRD", b"text: id:7"])
def test_a_receipt_with_no_id_names_no_text(content):
    with pytest.raises(deliveries.NamesNoText):
        read(deliver_sm(content, esm_class=4))


def test_only_some_bits_of_esm_class_say_what_it_is():
    kinds = [type(read(deliver_sm(RECEIPT, esm_class=it))) for it in (0x07, 0x20, 0x03, 0x08)]
    assert kinds == [Report, Report, Reply, type(None)]


@pytest.mark.parametrize(
    ("content", "data_coding", "words"),
    [
        (b"\x00\x01\x1b\x65\x1bA", 0, "@£€A"),
        (b"\x00\x1b", 0xF1, "@\ufffd"),
        (b"caf\xe9\x00", 3, "café\ufffd"),
        (b"\x02\x5b\xd8\x3c", 8, "ɛ\ufffd"),
    ],
)
def test_a_replys_words(content, data_coding, words):
    assert read(deliver_sm(content, data_coding=data_coding)).body == words


def test_a_header_may_come_before_a_receipt_or_apart_from_a_replys_words():
    header = b"\5\0\3\7\2\1"
    assert read(deliver_sm(header + RECEIPT, esm_class=0x44)).outcome == "delivered"
    reply = read(deliver_sm(header, [(0x424, b"Hello")], esm_class=0x40))
    assert (reply.body, reply.part) == ("Hello", (7, 2, 1))


def test_a_receipt_that_is_marked_as_a_reply_loses_the_words_that_it_quotes():
    assert read(deliver_sm(RECEIPT)).body.endswith("stat:DELIVRD err:000 ")


SAMPLES = [
    deliver_sm(RECEIPT, [(0x1E, b"1267\0"), (0x427, b"\2")], esm_class=4),
    deliver_sm(RECEIPT, esm_class=4),
    deliver_sm(b"\5\0\3\7\2\1Hello", esm_class=0x40),
    deliver_sm(b"\6\x08\4\1\7\2\2\0H\0i", esm_class=0x40, data_coding=8),
    deliver_sm(b"", [(0x424, b"Hello"), (0x20C, b"\0\7"), (0x20E, b"\2"), (0x20F, b"\1")]),
]


def damaged(whole, rng):
    body = bytearray(whole[16:])
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(body) + 1)
        body[at : at + rng.choice([0, 1, 1, 1, 5, 999])] = rng.choice(
            [b"", b"\0", b"\xff", b" ", b":", rng.randbytes(1), rng.randbytes(1), rng.randbytes(9)]
        )
    return pdus.encode(5, 1, body=bytes(body))


def test_a_damaged_deliver_sm_is_refused_or_comes_out_fit_to_store():
    rng, kinds = random.Random(34), set()
    for _ in range(20_000):
        try:
            found = read(damaged(rng.choice(SAMPLES), rng), rng.choice(BASES))
        except (Malformed, deliveries.NamesNoText) as refusal:
            found = refusal
        kinds.add(type(found))
        if isinstance(found, Report | Reply):
            texts = [value for value in vars(found).values() if isinstance(value, str)]
            assert b"\0" not in "".join(texts).encode()
        if isinstance(found, Report):
            assert found.provider_id
            assert len(found.word) <= 64
        if isinstance(found, Reply) and found.part:
            assert 1 <= found.part.number <= found.part.total < 256
    assert kinds == {Report, Reply, Malformed, deliveries.NamesNoText, type(None)}


def test_nothing_that_a_receipt_quotes_of_its_text_is_read():
    rng = random.Random(34)
    bits = [b"id:9 ", b" stat:UNDELIV", b" err:482913", b"text:", b"\0", b"\n", b"\xff", b"482913"]
    plain = read(deliver_sm(b"id:7 stat:DELIVRD text:", esm_class=4))
    for _ in range(2000):
        quoted = b"".join(rng.choices(bits, k=rng.randrange(8)))
        assert read(deliver_sm(b"id:7 stat:DELIVRD text:" + quoted, esm_class=4)) == plain


def test_pdus_come_out_the_same_however_the_stream_is_cut_and_whatever_follows():
    rng = random.Random(34)
    for _ in range(2000):
        sent = rng.choices(SAMPLES, k=rng.randrange(6))
        stream, framer, found = b"".join(sent) + rng.randbytes(rng.randrange(40)), Framer(), []
        with suppress(Malformed):
            while stream:
                cut = rng.choice([1, 3, 16, 17, 100, 9999])
                for pdu in framer.feed(stream[:cut]):
                    found.append(pdu.whole)
                stream = stream[cut:]
        assert found == sent
