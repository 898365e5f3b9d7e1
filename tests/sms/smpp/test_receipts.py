"""Receipts are stored before they are acknowledged, however early, late or often they come."""

import pytest

from tests.support.marks import on_postgresql
from tests.support.product import NUMBER, numbers
from tests.support.smpp import LONG
from tests.support.staff import signed_in
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def _sending(service, smsc):
    service.start_sending()


def acknowledged(*deliveries):
    eventually(lambda: all(0 in each.statuses for each in deliveries))


def nothing_is_waiting(service):
    return not service.sql("SELECT 1 FROM outbox WHERE lane LIKE 'sms%'")


def test_a_text_is_delivered_when_all_its_parts_are(service, school, smsc):
    text = school.until(school.text(LONG), "sent")
    first, second, third = smsc.submits

    acknowledged(
        smsc.receipt(third),
        smsc.receipt(first),
        smsc.receipt(first),
        smsc.receipt(second, "ENROUTE"),
    )
    assert school.read(text)["state"] == "sent"

    acknowledged(smsc.receipt(second))
    assert school.read(text)["state"] == "delivered"
    assert (
        signed_in(service).read(f"message/{text['public_id']}").count("“DELIVRD” of one part") == 3
    )
    assert service.run("provider", "list")[0]["last_report_at"]


def test_one_part_that_does_not_arrive_spoils_the_text(school, smsc):
    text = school.until(school.text(LONG), "sent")
    first, second, third = smsc.submits

    acknowledged(smsc.receipt(first), smsc.receipt(second, "UNDELIV", error="027"))
    acknowledged(smsc.receipt(third), smsc.receipt(second))

    text = school.read(text)
    assert (text["state"], text["reason"]) == ("undelivered", "not_delivered")
    assert "UNDELIV, code 027" in text["detail"]


def test_a_receipt_may_overtake_its_answer_or_the_other_parts(service, school, smsc):
    smsc.receipts_after = 0
    smsc.script("early_receipt", "accept", "early_receipt")

    school.until(school.text(LONG), "delivered")
    send = school.bulk(numbers(30))

    eventually(lambda: school.read(send)["counts"]["delivered"] == 30)

    eventually(lambda: nothing_is_waiting(service))
    assert service.run("unmatched") == []


def test_an_early_receipt_waits_for_its_answer_even_with_no_country_code(service, school, smsc):
    smsc.hold()
    text = school.text()
    [submit] = eventually(lambda: smsc.submits)

    said = f"id:{submit.id} stat:DELIVRD".encode()
    acknowledged(smsc.deliver(said, esm_class=4, source_addr=NUMBER.removeprefix("+233")))
    is_untried = "SELECT 1 FROM outbox WHERE lane LIKE 'sms-reports%' AND attempts = 0"
    eventually(lambda: not service.sql(is_untried))
    smsc.release()

    school.until(text, "delivered")


def test_a_receipt_that_cannot_be_stored_is_not_acknowledged_and_holds_up_no_other(
    service, school, smsc
):
    _, text = [school.until(school.text(), "sent") for _ in range(2)]
    acknowledged(smsc.receipt(smsc.submits[0]))
    service.stop_sending()
    # Only the second receipt breaks this. SQLite reports a missing table as an outage, failing all.
    service.sql("CREATE UNIQUE INDEX one_of_each ON sms_parts (word)")
    receipt = smsc.receipt(smsc.submits[1])
    replies = [smsc.reply(number, "Thanks")[0] for number in numbers(5)]

    service.start_sending()  # they come together, on the bind

    eventually(lambda: all(each.statuses for each in (receipt, *replies)))
    assert (receipt.statuses, [each.statuses for each in replies]) == ([0x64], [[0]] * 5)
    service.sql("DROP INDEX one_of_each")
    smsc.cut()
    school.until(text, "delivered")


@on_postgresql
def test_what_comes_while_the_database_is_down_is_put_off_and_then_stored_once(
    service, school, smsc, postgresql
):
    texts = [school.until(school.text(), "sent") for _ in range(3)]
    postgresql.stop()
    try:
        deliveries = [*map(smsc.receipt, smsc.submits), *smsc.reply(NUMBER, "Thanks")]
        eventually(lambda: all(each.statuses for each in deliveries))
        assert [each.statuses for each in deliveries] == [[0x64]] * 4
    finally:
        postgresql.start()

    smsc.cut()

    acknowledged(*deliveries)
    for text in texts:
        school.until(text, "delivered")
    assert len(service.run("replies")) == 1


def test_a_receipt_waits_for_the_next_process_to_bind(service, school, smsc):
    text = school.until(school.text(), "sent")
    service.stop_sending()
    smsc.receipt(smsc.submits[0], "EXPIRED")

    service.start_sending()

    assert school.until(text, "undelivered")["reason"] == "expired"


def test_receipts_settle_a_text_whose_answer_was_lost_only_once_each_part_has_one(
    service, school, smsc
):
    smsc.script("drop")
    text = school.until(school.text(LONG), "unknown")
    unanswered, second, third = smsc.submits

    acknowledged(smsc.receipt(unanswered), smsc.receipt(unanswered), smsc.receipt(second))
    eventually(lambda: nothing_is_waiting(service))
    assert school.read(text)["state"] == "unknown"

    smsc.receipt(third)
    school.until(text, "delivered")


def test_a_receipt_that_could_be_either_of_two_texts_settles_neither(service, school, smsc):
    smsc.script("drop", "drop")
    texts = [school.until(school.text(words), "unknown") for words in ("First", "Second")]

    acknowledged(smsc.receipt(smsc.submits[1]))

    eventually(lambda: nothing_is_waiting(service))
    assert [school.read(text)["state"] for text in texts] == ["unknown", "unknown"]
    assert len(service.run("unmatched")) == 1


def test_an_id_that_is_used_again_belongs_to_the_newer_text(school, smsc):
    smsc.next_id = 1
    settled, waiting = (school.until(school.text(to=to), "sent") for to in numbers(2))
    acknowledged(smsc.receipt(smsc.submits[0], "UNDELIV"))
    smsc.next_id, smsc.receipts_after = 1, 0

    for to in numbers(2, start=2):
        school.until(school.text(to=to), "delivered")

    assert [school.read(text)["state"] for text in (settled, waiting)] == ["undelivered", "sent"]


def test_a_receipt_from_one_number_never_settles_a_text_to_another(service, school, smsc):
    clinic, (first, second, third) = service.add_client("A clinic", "clinic"), numbers(3)
    smsc.next_id = 1
    oldest = school.until(school.text(to=first), "sent")
    smsc.next_id = 1
    newer = clinic.until(clinic.text(to=second), "sent")

    acknowledged(smsc.receipt(smsc.submits[0]))
    eventually(lambda: nothing_is_waiting(service))
    assert len(service.run("unmatched")) == 1
    smsc.next_id = 1
    smsc.script("early_receipt")

    school.until(school.text(to=third), "delivered")
    assert [school.read(oldest)["state"], clinic.read(newer)["state"]] == ["sent", "sent"]


def test_an_smsc_may_send_its_receipts_from_a_number_of_its_own(service, school, smsc):
    service.connect(smsc, "--set=receipt_source=other")
    text = school.until(school.text(), "sent")

    said = f"id:{smsc.submits[0].id} stat:DELIVRD".encode()
    smsc.deliver(said, esm_class=4, source_addr="233200000007")

    school.until(text, "delivered")


def test_answers_that_come_too_late_still_lead_receipts_to_their_texts(service, school, smsc):
    service.connect(smsc, "--set=response_seconds=1")
    smsc.hold()
    texts = [school.text(words) for words in ("First", "Second")]
    assert all(school.until(text, "unknown") for text in texts)

    smsc.release()
    smsc.receipt(next(it for it in smsc.submits if it.words == "Second"))

    school.until(texts[1], "delivered")
    assert school.read(texts[0])["state"] == "unknown"


def test_two_accounts_may_give_the_same_id(service, school, smsc, make_smsc):
    first = school.until(school.text(), "sent")
    service.connect(other := make_smsc(), name="second")
    service.run("provider", "use", "second")
    second = school.until(school.text(), "sent")
    assert smsc.submits[0].id == other.submits[0].id

    acknowledged(other.receipt(other.submits[0]))

    assert [school.read(text)["state"] for text in (first, second)] == ["sent", "delivered"]
    service.stop_sending()


def test_a_text_with_no_receipt_is_never_looked_up_and_its_parts_are_purged_with_it(
    service, school, smsc, later
):
    school.until(school.text(LONG), "sent")
    service.stop_sending()
    assert len(service.sql("SELECT * FROM sms_parts")) == 3

    later(minutes=10)
    assert service.run("check")["looked_up"] == 0
    later(days=800)

    assert service.run("purge")["texts"] == 1
    assert not service.sql("SELECT * FROM sms_parts")
