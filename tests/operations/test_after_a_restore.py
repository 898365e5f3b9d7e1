"""What becomes of all that was waiting or scheduled in a backup."""

from datetime import UTC, datetime, timedelta

from tests.support import mail
from tests.support.appointments import DAY, HOUR, MINUTE, START
from tests.support.marks import on_both_databases, on_sqlite
from tests.support.members import payment, report
from tests.support.product import numbers
from tests.support.waiting import eventually


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat()


def test_what_may_have_gone_is_unknown_and_what_is_scheduled_waits_for_a_person(
    service, school, twilio, smtp, admin, back_up, later
):
    other = service.add_client("Another School")
    service.give_credit(school, 1000), service.give_credit(other, 1000)
    waiting, email, paused = school.text("Waiting"), mail.send(school), school.bulk(numbers(2))
    school.post(f"{school.path_of(paused)}/pause")
    kept, dropped = (school.text(words, send_at=in_hours(1)) for words in ("Kept", "Dropped"))
    kept_send = school.bulk(numbers(1), "Kept send", send_at=in_hours(1))
    still_ahead = school.text("Still ahead", send_at=in_hours(9))
    others = [other.text(send_at=in_hours(1)), other.bulk(numbers(2), send_at=in_hours(1))]
    back_up()()

    assert service.run("restored", "--yes") == {
        "in_doubt": 4,
        "texts": 4,
        "bulk_sends": 2,
        "emails": 0,
        "notifications": 0,
        "appointments": 0,
    }

    assert school.read(waiting)["state"] == "unknown"
    assert school.read(paused)["counts"]["unknown"] == 2
    assert mail.read(school, email)["recipients"][0]["state"] == "unknown"
    later(hours=3)
    service.start_sending()
    school.until(school.text("New"), "sent")
    service.run("check")
    assert [school.read(it)["state"] for it in (kept, kept_send)] == ["queued", "paused"]
    assert school.post(f"{school.path_of(kept_send)}/resume").status_code == 409
    assert "Held until a person lets them go: 4 texts, 2 bulk sends." in admin.read("/console/")
    assert "It is held after a restore" in admin.read(f"message/{kept['public_id']}")

    assert "is cancelled" in admin.do(f"restore/text/{dropped['public_id']}/cancel").text
    assert "1 text, 1 bulk send" in admin.do(f"restore/client/{other.organisation}/cancel").text
    assert (other.read(others[1])["state"], other.credit()) == ("cancelled", 1000)
    assert "passed for 1 text, 1 bulk send, which" in admin.read("restore/let-go")
    admin.do("restore/let-go")

    school.until(kept, "sent"), school.until(kept_send, "finished")
    assert sorted(sent.body for sent in twilio.received) == ["Kept", "Kept send", "New"]
    assert "restored from a backup" not in admin.read("/console/")
    assert (service.run("held", "list"), smtp.addresses) == ([], [])
    later(hours=6)
    school.until(still_ahead, "sent")


def test_reminders_wait_until_they_are_let_go_or_their_appointment_is_sent_again(
    service, diary, twilio, back_up
):
    diary.remind("sms", [60])
    diary.book("past", START - DAY), diary.book("sent_again"), diary.book("let_go")
    diary.schedule()
    restore = back_up()
    assert diary.queued_at(START - DAY - 30 * MINUTE) == 1
    restore()

    [held] = service.run("check") and service.run("held", "list")
    assert held["appointments"] == 2
    diary.remind("sms", [60, 45])  # which plans every appointment afresh
    assert diary.queued_at(START - HOUR) == 0
    diary.book("sent_again")
    assert diary.schedule() == 1
    assert service.run("held", "let-go", "--client", held["public_id"])["appointments"] == 1
    assert diary.schedule() == 1
    diary.send()

    assert len(twilio.received) == 2
    assert diary.reminders("past")[0][0] == "unknown"


def test_no_receipt_number_is_used_twice(service, bursar, paystack, back_up, later):
    service.set("billing.how_to_pay", "At the office.")
    service.run("gateway", "connect", "manual")

    def receipt():
        reference = bursar.buy("manual")
        service.run("payment", "confirm", reference, "--note", "Seen")
        return payment(service, reference)["receipt"]

    restore = back_up()
    issued = [receipt()]
    for _ in range(2):
        later(seconds=5)
        restore()
        issued += [receipt(), receipt()]

    assert (issued[0], len(set(issued))) == ("000001", 5)


@on_sqlite
def test_a_low_credit_warning_is_not_sent_twice_and_staff_are_told(service, school, smtp, bursar):
    service.set("mail.from", "nuntius@acme.example")
    service.set("alerts.to", "staff@acme.example")
    service.give_credit(school, 200)
    school.text()
    assert service.sql("SELECT 1 FROM outbox WHERE lane NOT IN ('sms', 'mail')")

    service.run("restored", "--yes")
    service.start_sending()

    eventually(lambda: smtp.received and not service.sql("SELECT 1 FROM outbox"))
    assert smtp.addresses == ["staff@acme.example"]
    assert "The database was restored from a backup" in smtp.received[0].text


def test_a_sends_texts_in_doubt_go_again_or_are_given_back_together(
    service, school, twilio, admin, back_up
):
    service.give_credit(school, 5)
    resent, given_back = school.bulk(numbers(3), "Resent"), school.bulk(numbers(2), "Given back")
    back_up()()
    service.run("restored", "--yes")
    assert "Resend 3 unknown Give back 3 unknown" in admin.read(f"bulk/{resent['public_id']}")

    admin.do(f"bulk/{resent['public_id']}/resend", may_arrive_twice="y")
    admin.do(f"bulk/{given_back['public_id']}/give-back")

    service.start_sending()
    eventually(lambda: not service.sql("SELECT 1 FROM messages WHERE state = 'queued'"))
    assert ([sent.body for sent in twilio.received], school.credit()) == (["Resent"] * 3, 2)


@on_both_databases
def test_texts_whose_copies_were_cancelled_can_still_be_given_back(
    service, school, twilio, admin, back_up
):
    service.give_credit(school, 5)
    send = f"bulk/{school.bulk(numbers(3))['public_id']}"
    back_up()()
    service.run("restored", "--yes")
    copies = admin.do(f"{send}/resend", may_arrive_twice="y").url.path
    assert "Give back" not in admin.read(send)
    admin.do(f"{copies}/cancel")

    admin.do(f"{send}/give-back")

    assert school.credit() == 5
    assert "staff have given its cost back" in admin.read(f"{copies}/finish")
    service.run("verify")


@on_sqlite
def test_staff_are_told_of_money_for_a_payment_that_the_backup_lacks(
    service, bursar, paystack, admin, back_up
):
    restore = back_up()
    reference = bursar.buy()
    restore()
    paystack.set(reference, "success")

    assert [report(service, paystack.webhook(reference)) for _ in range(2)] == [200, 200]

    assert f"Paystack took GHS 50.00 for {reference}" in admin.read("/console/")
    assert service.sql("SELECT count(*) FROM audit_log WHERE action LIKE '%unrecorded'") == [(1,)]
