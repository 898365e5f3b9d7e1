"""The SMPP driver by itself, against an SMSC on loopback."""

import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise
from types import SimpleNamespace

import pytest
import trustme

from nuntius.providers import deadline
from nuntius.providers.sms.contract import Account, NoAnswer, OutgoingText
from nuntius.providers.sms.smpp import pdus, sending
from nuntius.providers.sms.smpp.driver import Smpp
from tests.support.ports import free_port
from tests.support.waiting import eventually

NUMBER = "+233241112222"


@pytest.fixture
def smsc(make_smsc):
    return make_smsc()


def driver(smsc, **settings):
    typed = {name: str(value) for name, value in (smsc.credentials | settings).items()}
    return Smpp(Account(typed, None))


@pytest.fixture
def stored():
    return []


@pytest.fixture
def opened(smsc, stored):
    def store(heard):
        stored.extend(heard)
        return [True] * len(heard)

    def close(session):
        session.close()
        eventually(lambda: session.status.state == "closed")

    def open_(at=smsc, **settings):
        session = driver(at, **settings).session(store)
        session.open()
        stack.callback(close, session)
        eventually(lambda: session.status.state != "opening")
        return session

    with ExitStack() as stack:
        yield open_


def send(session, body="Hello", sender="Acme", valid_for=None):
    return session.send(OutgoingText("msg_1", NUMBER, sender, body, "", valid_for), lambda: None)


def is_bound_again(session, smsc):
    return len(smsc.binds) == 2 and session.status.state == "up"


def test_each_status_says_whether_the_text_was_taken_and_whose_fault_it_was(smsc, opened):
    session = opened(no_credit_statuses="0x401, 0X40b")
    meanings = {
        ("no", "message"): [0x01, 0x0B, 0x50, 0x51],
        ("no", "route"): [0x0A, 0x43, 0x48, 0x49, 0x62],
        ("no", "account"): [0x15, 0x401, 0x40B],
        ("maybe", None): [0x08, 0x45, 0xFF, 0x402, "nack"],
        ("no", "pace"): [0x14, 0x58],
    }
    for meaning, statuses in meanings.items():
        for status in statuses:
            smsc.script(status)
            answer = send(session)
            assert (answer.taken, answer.fault) == meaning, status
    assert len(smsc.binds) == 1


def test_a_link_that_the_smsc_no_longer_counts_as_bound_is_bound_again(smsc, opened):
    session = opened()
    smsc.script(0x04)

    assert send(session).fault == "account"

    eventually(lambda: is_bound_again(session, smsc))
    assert send(session).taken == "yes"


def test_one_unanswered_submit_is_unknown_and_gives_its_place_back(smsc, opened):
    session = opened(window=1, response_seconds=1)
    smsc.script("silent")

    assert [send(session).taken for _ in range(2)] == ["maybe", "yes"]
    assert len(smsc.binds) == 1


@pytest.mark.parametrize(
    ("sender", "on_the_wire"),
    [("+233302000000", ("233302000000", 1, 1)), ("1234", ("1234", 3, 0))],
)
def test_a_sender_that_is_a_number_is_marked_as_one(smsc, opened, sender, on_the_wire):
    send(opened(service_type="CMT"), sender=sender)

    [it] = smsc.submits
    assert (it.sender, it.sender_ton, it.sender_npi, it.service_type) == (*on_the_wire, "CMT")


def test_an_smsc_may_want_other_fields_than_the_usual(smsc, opened):
    send(opened(), valid_for=90_061)
    send(opened(validity_period="omit", source_ton=0, source_npi=1), valid_for=600)

    fields = [(it.validity_period, it.sender_ton, it.sender_npi) for it in smsc.submits]
    assert fields == [("000001010101000R", 5, 0), ("", 0, 1)]


def test_a_part_that_keeps_being_refused_pauses_the_others_only_once(smsc, opened, monkeypatch):
    monkeypatch.setattr(sending, "RETRY_WAITS", (0, 0, 0))
    session, pauses = opened(), []
    monkeypatch.setattr(
        sending, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pauses.append)
    )
    smsc.script("accept", *[0x14] * 4)
    smsc.delay = 0.4

    answer = send(session, "a" * 400)

    assert (answer.taken, [it.number for it in smsc.submits]) == ("maybe", [1, 2, 2, 2, 2])
    pauses = [each for each in pauses if each]
    assert all(later < earlier - 0.3 for earlier, later in pairwise(pauses))


def test_no_submit_outlasts_its_send(smsc, opened):
    session = opened(response_seconds=45)
    smsc.always("silent")

    with deadline.within(sending.WRITE_TIMEOUT + 0.5):
        assert send(session, "a" * 400).taken == "maybe"

    session.close()
    eventually(lambda: session.status.state == "closed", patience=20)
    assert len(smsc.submits) == 1


def test_an_smsc_that_reads_latin_1_is_given_it_or_nothing(smsc, opened):
    session = opened(alphabet="latin1")

    assert [send(session, body).fault for body in ("é@£", "Δ")] == [None, "route"]
    assert [it.octets for it in smsc.submits] == ["é@£".encode("latin-1")]


@pytest.mark.parametrize(
    ("in_answers", "in_receipts", "setting"),
    [("hex", "hex", "same"), ("hex", "decimal", "decimal"), ("decimal", "hex", "hex")],
)
def test_a_receipt_names_the_id_that_the_answer_gave(
    smsc, opened, stored, in_answers, in_receipts, setting
):
    smsc.answer_ids, smsc.receipt_ids = in_answers, in_receipts
    answer = send(opened(receipt_ids=setting))

    for form in ("text", "tlvs", "both"):
        smsc.receipt(smsc.submits[0], form=form)

    eventually(lambda: len(stored) == 3)
    said = {(it.provider_id, it.outcome, it.to, it.reference) for it in stored}
    assert said == {(answer.provider_id, "delivered", NUMBER, "msg_1")}


def test_it_keeps_the_link_alive_and_drops_one_that_has_gone_silent(smsc, opened):
    session = opened(enquire_link_seconds=0.1, response_seconds=1)
    smsc.enquire_link()
    eventually(lambda: smsc.enquire_links >= 2 and smsc.answers)
    assert (smsc.answers, len(smsc.binds)) == ([("enquire_link_resp", 0)], 1)

    smsc.ignores_enquire_link = True

    eventually(lambda: len(smsc.binds) >= 2)
    smsc.ignores_enquire_link = False
    eventually(lambda: send(session).taken == "yes")


def test_their_unbind_is_answered_and_it_binds_again(smsc, opened):
    session = opened()

    smsc.unbind()

    eventually(lambda: is_bound_again(session, smsc))
    assert smsc.answers == [("unbind_resp", 0)]


def test_it_waits_longer_after_each_refused_bind(smsc, opened):
    smsc.bind_status = 0x0D
    session = opened()

    eventually(lambda: len(smsc.binds) >= 3)

    assert smsc.binds[2].at - smsc.binds[1].at > 0.9
    assert send(session).detail == session.status.trouble
    assert "may not bind" in session.status.trouble


def test_closing_does_not_wait_for_ever_for_the_smsc(smsc, opened):
    smsc.ignores_unbind = True
    session = opened()

    session.close()

    eventually(lambda: session.status.state == "closed" and not smsc.bound)
    assert smsc.unbinds == 1


@pytest.mark.parametrize("length", [0, 15, pdus.LARGEST + 1, 2**32 - 1])
def test_a_pdu_of_an_impossible_length_drops_the_link(smsc, opened, length):
    session = opened()
    smsc.hold()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(send, session)
        eventually(lambda: smsc.held)

        smsc.write(struct.pack("!4I", length, 5, 0, 1))

        assert answer.result().taken == "maybe"
    assert "so the link was dropped" in answer.result().detail
    eventually(lambda: is_bound_again(session, smsc))
    assert len(smsc.submits) == 1


def test_a_deliver_sm_that_cannot_be_read_drops_the_link_once_its_submits_are_answered(
    smsc, opened
):
    session = opened()
    smsc.hold()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(send, session)
        eventually(lambda: smsc.held)

        smsc.write(pdus.encode(5, 99, body=b"\0\1\1no end"))
        smsc.enquire_link()
        eventually(lambda: ("enquire_link_resp", 0) in smsc.answers)
        smsc.release()

        assert answer.result().taken == "yes"
    eventually(lambda: is_bound_again(session, smsc))
    assert smsc.unbinds == 1


def test_what_it_cannot_use_is_declined_and_the_link_stays(smsc, opened, stored):
    session = opened()

    smsc.write(pdus.encode(0x10200, 7))
    smsc.write(pdus.encode(0x80000004, 12345, body=b"stray\0"))
    no_id = smsc.deliver(b"stat:DELIVRD", esm_class=4)

    eventually(lambda: no_id.statuses)
    assert (no_id.statuses, smsc.answers, stored) == ([0x65], [("generic_nack", 3)], [])
    assert (send(session).taken, len(smsc.binds)) == ("yes", 1)


def test_sequence_numbers_wrap(smsc, opened, monkeypatch):
    monkeypatch.setattr(pdus, "LAST_SEQUENCE", 3)
    session = opened()

    assert {send(session).taken for _ in range(8)} == {"yes"}


def why_not(smsc, **settings):
    with pytest.raises(NoAnswer) as refusal:
        driver(smsc, **settings).test()
    return str(refusal.value)


def test_tls_is_the_default_and_its_certificate_is_verified(smsc, make_smsc, opened, tmp_path):
    authority, ca_file = trustme.CA(), tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(ca_file)
    secure = make_smsc(tls=authority.issue_cert("127.0.0.1"))
    impostor = make_smsc(tls=authority.issue_cert("elsewhere.example"))
    del secure.credentials["security"], smsc.credentials["security"]

    assert why_not(secure) == (
        "The SMSC's certificate was not trusted (unable to get local issuer certificate)."
        " Check the host, or set ca_file if the SMSC has an authority of its own."
    )
    assert "certificate was not trusted" in why_not(impostor, ca_file=ca_file)
    assert "CA file" in why_not(secure, ca_file=tmp_path / "missing.pem")
    assert "Check the security setting" in why_not(secure, security="none")
    assert "did not speak TLS" in why_not(smsc)
    assert secure.binds + impostor.binds + smsc.binds == []

    secure.receipts_after = 0
    session = opened(secure, ca_file=ca_file)
    with ThreadPoolExecutor(12) as pool:
        assert {it.taken for it in pool.map(send, [session] * 200)} == {"yes"}
    eventually(lambda: len(secure.deliveries) == 200 and not secure.kept)


def test_a_bind_that_fails_says_why(smsc):
    assert "No connection could be made" in why_not(smsc, port=free_port())
    assert "password is wrong (status 0x0E)" in why_not(smsc, password="wrong")
    smsc.bind_status = 0x4FF
    assert why_not(smsc) == "The SMSC refused the bind (status 0x4FF)."
    smsc.bind_status = None
    assert "did not answer the bind" in why_not(smsc, response_seconds=0.2)

    with socket.create_server(("127.0.0.1", 0)) as mail, ThreadPoolExecutor(1) as pool:
        refusal = pool.submit(why_not, smsc, port=mail.getsockname()[1])
        with mail.accept()[0] as caller:
            caller.sendall(b"220 ESMTP ready\r\n")
            assert "not an SMSC" in refusal.result()
