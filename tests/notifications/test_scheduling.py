"""`send_at` and `DELETE`, on an e-mail and on a notification."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.support import mail
from tests.support.fallback import STANDING_BY, comes_to, story
from tests.support.mail import AMA, KOFI
from tests.support.marks import on_both_databases
from tests.support.notifications import (
    CONTENT,
    finished,
    notify,
    outcomes,
    read,
    try_notify,
)
from tests.support.product import NUMBER, errors_of, numbers
from tests.support.waiting import eventually

PERSON = {"id": "7", "email": AMA, "phone": NUMBER}
WITH_A_PIN = {"values": {"pin": "731942"}, "secret": ["pin"], "content": {"sms": "PIN {pin}"}}


def ahead(**time):
    return f"{datetime.now(UTC) + timedelta(**time):%FT%TZ}"


def cancel(product, record):
    kind = {"pem": "email", "ntf": "notification"}[record["public_id"][:3]]
    return product.delete(f"{kind}/{record['public_id']}")


def fates(email):
    return [(each["state"], each["reason"]) for each in email["recipients"]]


@on_both_databases
def test_nothing_leaves_or_is_charged_before_send_at_and_the_waits_count_from_then(
    service, school, smtp, twilio, later
):
    service.give_credit(school, 10)
    send_at = ahead(days=3)
    email = mail.send(school, KOFI, send_at=send_at)
    waiting = {"Prefer": "wait=30"}
    sent = notify(
        school, [PERSON], ["sms", "inbox"], send_at=send_at, headers=waiting, **WITH_A_PIN
    )
    assert (email["send_at"], sent["send_at"], sent["under_way"]) == (send_at, send_at, False)

    later(days=2)
    mail.settled(school, mail.send(school, send_at=ahead(minutes=-5)))
    service.run("check"), service.run("purge")
    assert (smtp.addresses, twilio.received, school.credit()) == ([AMA], [], 10)
    assert "731942" not in service.everything_stored()

    service.stop_sending()
    later(days=1, seconds=1)
    [(expires_at,)] = service.sql("SELECT expires_at FROM outbox WHERE lane = 'mail'")
    expiry = datetime.fromisoformat(str(expires_at))  # SQLite's is in UTC, and does not say so
    waits = expiry.replace(tzinfo=expiry.tzinfo or UTC) - datetime.fromisoformat(send_at)
    assert waits == timedelta(days=1)
    assert outcomes(school, sent) == {("7", "sms"): "sent", ("7", "inbox"): "sent"}
    assert mail.settled(school, email)["status"] == "sent"
    assert ([it.body for it in twilio.received], school.credit()) == (["PIN 731942"], 9)
    assert [cancel(school, it).status_code for it in (email, sent)] == [409, 409]


def test_send_at_has_the_rules_of_a_texts(school):
    for send_at in (ahead(hours=-2), ahead(days=40_000), "2037-01-01T08:00:00", "2037", 2037):
        said = errors_of(school.try_text(send_at=send_at))

        assert errors_of(mail.try_email(school, send_at=send_at)) == said
        assert errors_of(try_notify(school, [PERSON], ["sms"], send_at=send_at)) == said


def test_quiet_hours_and_fallback_are_reckoned_from_send_at(
    service, school, twilio, smtp, night, at
):
    in_order = {"mode": "first", "fallback_after": 10}
    by_day = notify(school, [PERSON], ["sms", "email"], send_at="2027-06-02T12:00Z", **in_order)
    by_night = notify(school, [PERSON], ["sms"], send_at="2027-06-05T23:00Z")
    assert (by_day["leaves_at"], by_night["leaves_at"]) == (None, "2027-06-06T07:00:00Z")

    at("2027-06-02T12:00Z")
    service.start_sending()
    comes_to(school, by_day, "sent", STANDING_BY)
    at("2027-06-02T12:11Z")
    comes_to(school, by_day, "sent", "sent")


@on_both_databases
def test_cancelling_what_is_scheduled_ends_it_for_good(service, school, smtp, receiver, later):
    school.listen(receiver, "notify.email_finished", "notify.notification_finished")
    email = mail.send(school, AMA, KOFI, send_at=ahead(hours=2))
    crowd = [{"phone": number, "email": AMA} for number in numbers(150)]
    in_order = {"mode": "first", "content": {**CONTENT, **WITH_A_PIN["content"]}}
    sent = notify(school, crowd, ["sms", "email"], send_at=ahead(hours=2), **WITH_A_PIN | in_order)
    stranger = service.add_client("Another School")
    assert [cancel(stranger, it).status_code for it in (email, sent)] == [404, 404]

    first, second = ([cancel(school, it).json() for it in (email, sent)] for _ in range(2))

    assert (first[0], first[1]["cancelled_at"]) == (second[0], second[1]["cancelled_at"])
    assert (first[0]["status"], fates(first[0])) == ("failed", [("failed", "cancelled")] * 2)
    assert (first[1]["state"], first[1]["counts"]["cancelled"]) == ("finished", 300)
    assert service.sql("SELECT sealed_values FROM notifications") == [(None,)]
    service.start_sending()
    eventually(lambda: not service.sql("SELECT 1 FROM outbox"))
    assert (len(receiver.received), smtp.received) == (2, [])


@on_both_databases
def test_an_email_that_a_mailer_has_is_not_reported_as_cancelled(service, school, smtp):
    mail.connect(service, smtp, "first", "--in-flight", 1)
    smtp.hold()
    email = mail.send(school, AMA, KOFI, kind="announcement")
    service.start_sending()
    eventually(lambda: smtp.received)

    assert fates(cancel(school, email).json()) == [("queued", None), ("failed", "cancelled")]

    smtp.release()
    assert mail.settled(school, email)["status"] == "partly_sent"
    smtp.hold()
    alone = mail.send(school)
    eventually(lambda: len(smtp.received) == 2)
    assert cancel(school, alone).status_code == 409
    smtp.release()
    assert mail.settled(school, alone)["status"] == "sent"


@on_both_databases
def test_held_messages_are_withdrawn_and_given_back_once_and_what_went_stays(
    service, school, twilio, smtp, whatsapp, night
):
    service.give_credit(school, 10)
    smtp.script("RCPT", *["450 Later"] * 10)
    sent = notify(school, [PERSON], ["sms", "whatsapp", "email", "inbox"])
    service.start_sending()
    eventually(lambda: read(school, sent)["deliveries"][2]["attempts"])
    service.stop_sending()
    assert school.credit() == 9

    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: cancel(school, sent).status_code, range(3)))

    assert (answers, school.credit()) == ([200] * 3, 10)
    assert story(school, sent) == (*["cancelled cancelled"] * 3, "sent")


@on_both_databases
def test_cancelling_during_a_send_counts_exactly_what_left(service, school, twilio):
    service.give_credit(school, 300)
    sent = notify(school, [{"phone": number} for number in numbers(300)], ["sms"])
    twilio.hold()
    service.start_sending()
    eventually(lambda: twilio.received)

    assert cancel(school, sent).status_code == 200

    twilio.release()
    counts, left = finished(school, sent)["counts"], len(twilio.received)
    assert (counts["sent"], counts["cancelled"], school.credit()) == (left, 300 - left, 300 - left)
    assert left < 300


def test_staff_see_what_is_scheduled_and_can_cancel_it(school, smtp, admin):
    email = mail.send(school, send_at=ahead(hours=2))
    sent = notify(school, [PERSON], ["sms"], send_at=ahead(hours=2))
    assert "Scheduled" in admin.read("emails")

    for page in (f"email/{email['public_id']}", f"notification/{sent['public_id']}"):
        assert "It is waiting for its scheduled time." in admin.read(page)
        assert "What was waiting is cancelled." in admin.do(f"{page}/cancel").text
        assert "Cancelled" in admin.read(page)
        assert "It cannot be cancelled" in admin.read(f"{page}/cancel")

    assert AMA in admin.read("emails?state=cancelled")
    assert "notification.cancelled" in school.service.everything_stored()


@on_both_databases
def test_a_restore_holds_what_is_scheduled_until_staff_decide(
    service, school, smtp, twilio, admin, back_up, later
):
    other = service.add_client("Another School")
    in_order = {"mode": "first", "send_at": ahead(hours=1)}
    email = mail.send(school, AMA, KOFI, send_at=ahead(hours=1))
    sent = notify(school, [{"phone": NUMBER}], ["email", "sms"], **in_order)
    dropped = [
        mail.send(other, send_at=ahead(hours=1)),
        notify(other, ["7"], ["inbox"], **in_order),
    ]
    still_ahead = notify(school, ["7"], ["inbox"], send_at=ahead(hours=9))
    back_up()()

    held = service.run("restored", "--yes")

    assert (held["in_doubt"], held["emails"], held["notifications"]) == (0, 2, 3)
    later(hours=3)
    service.start_sending()
    school.until(school.text("New"), "sent")
    assert (smtp.received, len(twilio.received)) == ([], 1)
    assert "Term starts on Monday" in admin.read("restore")
    assert (
        "1 e-mail, 1 notification" in admin.do(f"restore/client/{other.organisation}/cancel").text
    )
    assert [cancel(other, it).status_code for it in dropped] == [200, 200]
    assert "passed for 1 e-mail, 1 notification, which" in admin.read("restore/let-go")
    admin.do("restore/let-go")
    comes_to(school, sent, "skipped no_contact", "sent")
    assert mail.settled(school, email)["status"] == "sent"
    assert (read(school, still_ahead)["state"], service.run("held", "list")) == ("queued", [])


@on_both_databases
def test_a_scheduled_notification_waits_out_a_suspension_and_forgets_the_erased(
    service, school, smtp, later
):
    sent = notify(school, [PERSON, {"email": KOFI}], ["email"], send_at=ahead(hours=1))
    alone = notify(school, [PERSON], ["email", "sms"], mode="first", send_at=ahead(days=400))
    service.run("erase", AMA)
    assert story(school, alone) == ("cancelled cancelled",) * 2
    service.set("notify.suspended", "true", school)
    later(hours=2)
    other = service.add_client("Another School")
    finished(other, notify(other, ["7"], ["inbox"]))
    assert story(school, sent) == ("cancelled cancelled", "queued")

    service.set("notify.suspended", "false", school)

    comes_to(school, sent, "cancelled cancelled", "sent")
    assert smtp.addresses == [KOFI]
    eventually(lambda: not service.sql("SELECT 1 FROM outbox"))


def test_a_second_restore_doubts_what_was_held_and_has_fallen_due(service, school, smtp, later):
    email = mail.send(school, send_at=ahead(hours=1))
    sent = notify(school, [PERSON], ["sms"], send_at=ahead(hours=1))
    service.run("restored", "--yes")
    later(hours=2)

    assert service.run("restored", "--yes")["in_doubt"] == 2

    assert fates(mail.read(school, email)) == [("unknown", "interrupted")]
    assert story(school, sent) == ("unknown interrupted",)


@on_both_databases
def test_what_may_have_gone_since_a_backup_is_not_cancelled_held_or_sent(
    service, school, smtp, back_up, later
):
    plain = notify(school, [PERSON], ["email"])
    later(minutes=30)  # the clock of the host that is lost was ahead
    ahead_of_time, email = notify(school, [PERSON], ["email"]), mail.send(school)
    later(minutes=-30)
    restore = back_up()
    service.add_client("Added since")
    restore()

    assert [cancel(school, it).status_code for it in (plain, ahead_of_time, email)] == [409] * 3

    for sent in (plain, ahead_of_time):
        assert outcomes(school, sent) == {("7", "email"): "unknown interrupted"}
    assert (fates(mail.settled(school, email)), smtp.received) == ([("unknown", "interrupted")], [])
