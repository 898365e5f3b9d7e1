"""A delivery follows its text or e-mail, however late the news comes."""

from tests.standins.resend import Resend
from tests.support import mail
from tests.support.marks import on_both_databases
from tests.support.notifications import finished, notify, outcomes, read
from tests.support.product import numbers
from tests.support.waiting import eventually


def come_to(school, notification, *expected):
    eventually(lambda: tuple(outcomes(school, notification).values()) == expected)


@on_both_databases
def test_a_delivery_follows_its_texts_report(service, school, twilio):
    service.connect(twilio, "--in-flight", 1)
    twilio.script("accept", "accept", "accept", "drop")
    sent = notify(school, [{"phone": each} for each in numbers(4)], ["sms"])
    come_to(school, sent, "sent", "sent", "sent", "unknown no_answer")

    first, second, _, in_doubt = twilio.received
    for text, outcome in ((first, "delivered"), (second, "undelivered"), (in_doubt, "delivered")):
        service.report(twilio, text, outcome)

    come_to(school, sent, "delivered", "undelivered not_delivered", "sent", "delivered")
    counts = read(school, sent)["counts"]
    assert (counts["delivered"], counts["undelivered"], counts["sent"]) == (2, 1, 1)


def test_an_email_that_bounces_is_undelivered(service, school):
    with Resend() as resend:
        mail.connect(service, resend, "resend", "--per-second", 1000)
        addresses = mail.addresses(4)
        sent = finished(school, notify(school, [{"email": it} for it in addresses], ["email"]))
        service.stop_sending()
    ids = {letter["to"][0]: id_ for id_, letter in resend.sent.items()}
    reports = [
        ("email.bounced", {"bounce": {"type": "Permanent", "subType": "General"}}),
        ("email.bounced", {"bounce": {"type": "Transient", "subType": "MailboxFull"}}),
        ("email.failed", {}),
        ("email.complained", {}),
    ]

    for address, (event, details) in zip(addresses, reports, strict=True):
        report = resend.report(ids[address], event, **details)
        assert service.http.post("/v1/notify/report/resend", **report).is_success

    missed = (f"undelivered {why}" for why in ("bounced", "soft_bounce", "not_delivered"))
    come_to(school, sent, *missed, "sent complained")
