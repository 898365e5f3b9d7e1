"""`waiting_for`: why a queued message has not left, for its sender and for staff."""

from tests.support import mail
from tests.support.mail import school, smtp  # noqa: F401
from tests.support.notifications import AMA, notify, put, read
from tests.support.product import NUMBER, numbers
from tests.support.staff import signed_in
from tests.support.statements import queries_for
from tests.support.waiting import eventually

TOMORROW = "2027-06-02T12:00:00Z"
TONIGHT = "2027-06-01T23:00:00Z"


def why(school, text):  # noqa: F811
    return school.read(text)["waiting_for"]


def test_a_text_says_what_holds_it(service, school, twilio, at):  # noqa: F811
    at("2027-06-01T12:00Z")
    text, scheduled = school.text(), school.text(send_at=TOMORROW)
    send = school.bulk([NUMBER])
    tested = service.with_test_key(school)
    of_a_test, support = tested.text(), signed_in(service, "support")

    def listed():
        return [each["waiting_for"] for each in reversed(school.every("message"))]

    def staff_read():
        return support.read(f"/console/message/{text['public_id']}")

    assert (text["waiting_for"], scheduled["waiting_for"]) == ("turn", "send_at")
    assert listed() == ["turn", "send_at", "turn"]
    school.post(f"{school.path_of(send)}/pause")
    assert listed() == ["turn", "send_at", "paused"]

    service.run("provider", "pause", "twilio")
    assert (why(school, text), why(tested, of_a_test)) == ("paused", "turn")
    assert "Its provider is paused" in staff_read()
    service.set("notify.suspended", "true", school)
    assert (listed(), why(tested, of_a_test)) == (["suspended", "send_at", "paused"], "suspended")
    assert "The client is suspended" in staff_read()
    assert "Client suspended" in support.read("/console/messages")

    service.set("notify.suspended", "false", school)
    service.run("provider", "resume", "twilio")
    twilio.stop()
    service.start_sending()
    eventually(lambda: service.sql("SELECT 1 FROM provider_accounts WHERE rests > 0"))
    assert why(school, text) == why(school, school.text()) == "provider"
    assert "waiting for the provider" in staff_read()
    twilio.start()
    at("2027-06-01T12:10Z")
    assert school.until(text, "sent")["waiting_for"] is None


def test_quiet_hours_are_named_before_a_dispatcher_has_met_them(service, school, twilio, at):  # noqa: F811
    at("2027-06-01T20:59Z")
    service.set("notify.quiet_hours", "21:00-07:00")
    behind, urgent = school.text(), school.text(urgent=True)
    scheduled = school.text(send_at=TONIGHT)
    at("2027-06-01T21:01Z")
    held = school.text()

    assert (held["waiting_for"], scheduled["waiting_for"]) == ("quiet_hours", "send_at")
    causes = [why(school, each) for each in (behind, urgent, scheduled, held)]
    assert causes == ["quiet_hours", "turn", "send_at", "quiet_hours"]
    service.start_sending()
    school.until(urgent, "sent")
    assert len(twilio.received) == 1
    at("2027-06-01T23:01Z")
    assert why(school, scheduled) == "quiet_hours"


def test_emails_and_deliveries_say_so_too(service, school, twilio, smtp, at):  # noqa: F811
    def of_deliveries(sent):
        return [each["waiting_for"] for each in read(school, sent)["deliveries"]]

    at("2027-06-01T22:00Z")
    service.set("notify.quiet_hours", "21:00-07:00")
    service.run("provider", "pause", "twilio")
    put(school, "person/7", **AMA, timezone="America/New_York")
    email, scheduled = mail.send(school), mail.send(school, send_at=TOMORROW)
    sent = notify(school, ["7", AMA], ["sms", "email"])
    later = notify(school, ["7"], ["sms", "email"], send_at=TOMORROW, mode="first")

    assert [it["recipients"][0]["waiting_for"] for it in (email, scheduled)] == ["turn", "send_at"]
    assert of_deliveries(sent) == ["turn", "turn", "quiet_hours", "turn"]
    assert of_deliveries(later) == ["send_at", "send_at"]

    smtp.stop()
    service.start_sending()
    eventually(lambda: of_deliveries(sent) == ["paused", "provider", "quiet_hours", "provider"])
    assert mail.read(school, email)["recipients"][0]["waiting_for"] == "provider"
    support = signed_in(service, "support")
    assert "waiting for the provider" in support.read(f"/console/email/{email['public_id']}")
    assert "For the provider" in support.read("/console/emails")
    page = support.read(f"/console/notification/{sent['public_id']}")
    assert all(it in page for it in ("is paused", "for the provider", "held for quiet hours"))


def test_a_longer_page_takes_no_more_queries(service, school, twilio, smtp):  # noqa: F811
    def reads_after_telling(people):
        for n in range(people):
            to = [{"phone": it, "email": f"{it}@example.com"} for it in numbers(people)]
            sent = notify(school, to, ["sms", "email"], event=f"event_{people}_{n}")
            school.bulk(numbers(people))
            mail.send(school, *mail.addresses(people))
        service.start_sending()
        eventually(lambda: not service.sql("SELECT 1 FROM deliveries WHERE NOT begun"))
        service.stop_sending()
        paths = ("message", "email", f"notification/{sent['public_id']}")
        return [queries_for(school.get, path) for path in paths]

    service.run("provider", "pause", "twilio")
    smtp.stop()
    assert reads_after_telling(1) == reads_after_telling(4)
