"""Calls, each with how it must end. `test_fake.py` makes them of the server and of the fake.

They run in order, so a later one may lean on an earlier one. `LAST` stands for the ID in the last
answer. An ending is `TAKEN`, or an exception's name and then the places that it names.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from nuntius.client import Attachment, Notice, Recipient, moment
from tests.support.product import NUMBER, numbers
from tests.support.service import HOST

TAKEN, LAST = "taken", object()
TEMPLATES = {"fees": "{pupil}'s fees are due."}

NOW = datetime.now(UTC).replace(microsecond=0)
HOUR = timedelta(hours=1)
TOMORROW = NOW + 24 * HOUR
AMA = Recipient(name="Ama", phone="024 412 3456", email="ama@example.com")
NO_PHONE = Recipient(name="Kofi", phone="N/A")
CARD = Attachment("Ama Ɔsɛi.pdf", b"%PDF card")
LARGE = Attachment("Prospectus.pdf", bytes(4_000_000))
CODE = {"code": "482913", "minutes": 10, "host": HOST}


@dataclass
class Says(Notice):
    _via: list
    _sms: str = "Hello"

    def via(self, person):
        return self._via

    def to_sms(self, person):
        return self._sms


def text(to=NUMBER, **fields):
    return "texts.send", {"to": to, "text": "Hello", "title": "A test"} | fields


def template(code, values, **fields):
    return "texts.send", {"to": NUMBER, "template": code, "values": values} | fields


def bulk(*to, method="send", **fields):
    wording = {} if "template" in fields else {"text": "Hello", "title": "A test"}
    return f"batches.{method}", {"recipients": to} | wording | fields


def email(to="ama@example.com", **fields):
    return "emails.send", {
        "to": to,
        "subject": "Fees",
        "body": "Due",
        "kind": "transactional",
    } | fields


def notification(*to, **fields):
    usual = {"event": "fees_due", "to": to or [AMA], "via": ["sms"], "content": {"sms": "Hello"}}
    return "notifications.send", usual | fields


def notice(method, people, *fields):
    return method, {"people": people, "notice": Says(*fields)}


def cancel(group):
    return f"{group}.cancel", {"public_id": LAST}


def visit(id="visit", **fields):
    return "appointments.put", {"id": id} | fields


def resend(id="visit", channel="sms", **fields):
    return "appointments.notify", {"id": id, "channel": channel} | fields


TEXTS = [
    (text("024 412 3456", reference=17, kind="announcement", urgent=True), TAKEN),
    (text("'233244123456", text="It’s GH₵ 50, " + "x" * 160, send_at=TOMORROW), TAKEN),
    (cancel("texts"), TAKEN),
    (text("00234 803 123 4567", text="Ɔ" * 670), TAKEN),
    *(
        (text(bad), "Invalid to")
        for bad in ["N/A", "", "024", "2.33244E+11", "0244123456/0244123457", "1" * 16]
    ),
    (text([NUMBER]), "Invalid to"),
    (text("N/A", text=" "), "Invalid to text"),
    (text(text="Ɔ" * 671), "Invalid text"),
    (text(text="A\x00"), "Invalid text"),
    (text(title=None), "Invalid title"),
    (text(template="fees"), "Invalid template"),
    (text(text=None), "Invalid template"),
    (text(values={"name": "Ama"}), "Invalid values"),
    (text(kind="marketing", reference="a\nb"), "Invalid kind reference"),
    (text(send_at=NOW - 2 * HOUR), "Invalid send_at"),
    (text(send_at=TOMORROW.replace(tzinfo=None)), "Invalid send_at"),
    (text(text="x" * 140_000), "Refused"),
    (text(idempotency_key="once"), TAKEN),
    (text(idempotency_key="once"), TAKEN),
    (text(idempotency_key="once", text="Other words"), "Invalid Idempotency-Key"),
    (text(idempotency_key="k" * 256), "Invalid Idempotency-Key"),
    (("texts.get", {"public_id": LAST}), TAKEN),
    (("texts.get", {"public_id": "msg_1"}), "NotFound"),
    (template("fees", {"pupil": "Ama"}), TAKEN),
    (template("fees", {"name": "Ama"}), "Invalid values.pupil"),
    (template("fees", {"pupil": None}), "Invalid values.pupil"),
    (template("fees", {"pupil": "x" * 2000}), "Invalid values"),
    (template("fees due", {}), "Invalid template"),
]
CODES = [
    (template("sign_in_code", CODE), TAKEN),
    (template("password_reset_code", CODE), TAKEN),
    (
        template("sign_in_code", CODE | {"code": "ABC", "minutes": 0}),
        "Invalid values.code values.minutes",
    ),
    (template("sign_in_code", CODE | {"name": "Ama"}), "Invalid values.name"),
    (template("sign_in_code", {"code": 4829}), "Invalid values.host values.minutes"),
    (template("sign_in_code", CODE, send_at=TOMORROW), "Invalid send_at"),
    (bulk(NUMBER, template="sign_in_code", values=CODE), "Invalid template"),
]
BULK_SENDS = [
    (
        bulk(
            NUMBER,
            "0244123456",
            {"to": NUMBER, "values": {"n": 2}},
            text="{n}",
            values={"n": 1},
            send_at=TOMORROW,
        ),
        TAKEN,
    ),
    (("batches.finish", {"public_id": LAST}), "Conflict"),
    (("batches.retry", {"public_id": LAST}), "Conflict"),
    (cancel("batches"), TAKEN),
    (("batches.finish", {"public_id": LAST}), TAKEN),
    (("batches.retry", {"public_id": "bat_1"}), "NotFound"),
    (bulk(*numbers(3), *numbers(1), method="dry_run"), TAKEN),
    (
        bulk(
            "N/A",
            {"phone": NUMBER},
            NUMBER,
            NUMBER,
            skip_invalid=True,
            reference="t-1",
            send_at=TOMORROW,
        ),
        TAKEN,
    ),
    (cancel("batches"), TAKEN),
    (("batches.finish", {"public_id": LAST}), TAKEN),
    (
        bulk(
            NUMBER, {"to": "N/A"}, text="{n}", values={"n": 1}, skip_invalid=True, method="dry_run"
        ),
        TAKEN,
    ),
    (bulk("N/A", skip_invalid=True), "Invalid recipients.0.to"),
    (bulk(), "Invalid recipients"),
    (bulk(recipients=NUMBER, skip_invalid=True), TAKEN),  # one number, and not each of its digits
    (bulk(*numbers(10_001)), "Invalid recipients"),
    (bulk(NUMBER, "N/A", method="dry_run"), "Invalid recipients.1.to"),
    (bulk({"phone": NUMBER}), "Invalid recipients.0.phone recipients.0.to"),
    (bulk(NUMBER, text="Dear {Parent name}"), "Invalid recipients.0.values.Parent name"),
    (bulk(NUMBER, text="{n}" * 101), "Invalid text"),
    (
        bulk({"to": NUMBER, "values": {"pupil": "Ama"}}, NUMBER, template="fees"),
        "Invalid recipients.1.values.pupil",
    ),
    (bulk(*["N/A"] * 30), "Invalid " + " ".join(f"recipients.{n}.to" for n in range(20))),
]
EMAILS = [
    (
        email(
            ["Ama <AMA@Example.com>", {"email": "ama@example.com"}, "o'neil+fees@mail.example.org"],
            reference="t-1",
        ),
        TAKEN,
    ),
    (
        email(
            body="# Fees", format="markdown", action={"label": "Pay", "url": "https://example.com"}
        ),
        TAKEN,
    ),
    *(
        (email(bad), "Invalid to.0.email")
        for bad in [
            "N/A",
            "",
            "ama@",
            "ama@example",
            "ama@school.test",
            "a b@example.com",
            "a..b@example.com",
            "ɔ@example.com",
            "a@example.com,b@example.com",
        ]
    ),
    (
        email(
            [{"email": AMA.email, "attachments": [CARD]}, AMA.email],
            attachments=LARGE,
            send_at=TOMORROW,
        ),
        TAKEN,
    ),
    (cancel("emails"), TAKEN),
    (email(send_at=NOW - 2 * HOUR), "Invalid send_at"),
    (
        email(attachments=Attachment("card.pdf.exe", b"MZ", "application/pdf")),
        "Invalid attachments.0.filename",
    ),
    (email(attachments=Attachment("card.pdf", b"")), "Invalid attachments.0.content"),
    (email(attachments=[CARD] * 11), "Invalid attachments"),
    (email(attachments=[LARGE] * 2), "Invalid attachments"),
    (
        email([{"email": AMA.email, "attachments": LARGE}], attachments=LARGE),
        "Invalid to.0.attachments",
    ),
    (email([]), "Invalid to"),
    (email([f"p{n}@example.com" for n in range(51)]), "Invalid to"),
    (email(subject="Two\nlines", body=" ", kind=None), "Invalid subject kind body"),
    (email(format="html", reply_to="the office"), "Invalid format reply_to"),
    (email(action={"label": "Pay", "url": "http://example.com"}), "Invalid action.url"),
]
NOTIFICATIONS = [
    (
        notification(
            AMA, NO_PHONE, Recipient(name="Esi"), reference="t-1", correlation_id="c-1", wait=30
        ),
        TAKEN,
    ),
    (notification(Recipient(7, phone=NUMBER), via=["sms", "inbox"], mode="first", wait=30), TAKEN),
    (
        notification(
            replace(AMA, attachments=CARD),
            NO_PHONE,
            via=["email", "sms"],
            kind="announcement",
            content={
                "sms": "Hi",
                "email": {"subject": "Fees", "body": "# Due", "format": "markdown"},
            },
            attachments=Attachment("Fees.csv", b"a,b"),
            send_at=TOMORROW,
        ),
        TAKEN,
    ),
    (cancel("notifications"), TAKEN),
    (notification(wait=30), TAKEN),
    (cancel("notifications"), "Conflict"),
    (notification(send_at=NOW - 2 * HOUR, via=None), "Invalid send_at via"),
    (notification(replace(AMA, attachments=LARGE), attachments=LARGE), "Invalid to.0.attachments"),
    (notification(via=["smss"]), "Invalid via.0"),
    (notification(Recipient(7, via=["inbox", "emial"])), "Invalid to.0.via.1"),
    (notification(via=None), "Invalid via"),
    (notification(via=["email"], secret=["pin"]), "Invalid kind secret.0"),
    (notification(event="Fees due", mode="any"), "Invalid event mode"),
    (notification(fallback_after=5), "Invalid fallback_after"),
    (notification(NO_PHONE), "Invalid to.0.phone"),
    (notification(NO_PHONE, lenient=True, wait=30), TAKEN),
    (
        notification(Recipient(slack="#fees"), via=["slack"], content={"slack": "Hi"}),
        "Invalid to.0.slack",
    ),
    (
        notification(Recipient("a/b", locale="French", timezone="Accra")),
        "Invalid to.0.id to.0.locale to.0.timezone",
    ),
    (
        notification(values={"day": moment("datetime", TOMORROW.replace(tzinfo=None))}),
        "Invalid values",
    ),
    (notification(content={"smss": "Hi"}), "Invalid content.smss"),
    (
        notification(content={"sms": {"subject": "Fees"}}),
        "Invalid content.sms.subject content.sms.body",
    ),
    (notification(content={"sms": "Hi", "email": "Hi"}), "Invalid content.email.subject"),
    (
        notification(content={"sms": "Hi", "whatsapp": {"template": "fees"}}),
        "Invalid content.whatsapp.language",
    ),
    (notification(content={"sms": "x" * 1531}), "Invalid content.sms"),
    (notification(content={"sms": "{items}"}, values={"items": [1]}), "Invalid values.items"),
    (
        notification(Recipient(1, values={"fee": 5}), AMA, content={"sms": "{fee}"}),
        "Invalid to.1.values.fee",
    ),
    (notice("notify", AMA, ["sms"]), TAKEN),
    (notice("notify", AMA, ["smss"]), "Invalid to.0.via.0"),
    (notice("notify", NO_PHONE, ["sms"]), "Invalid to.0.phone"),
    (notice("notify", [AMA, NO_PHONE], ["sms"]), "NotDelivered sms"),
    (notice("notify_later", [AMA, NO_PHONE], ["sms"]), TAKEN),
    (notice("notify_later", AMA, ["sms"], " "), "Invalid content.sms.body"),
]
APPOINTMENTS = [
    (visit(status="cancelled"), "Invalid starts_at customer"),
    (visit(starts_at=TOMORROW, customer=NO_PHONE), "Invalid customer.phone"),
    (visit(starts_at=TOMORROW, ends_at=NOW, customer=AMA), "Invalid ends_at"),
    (visit(starts_at=TOMORROW.replace(tzinfo=None), status="booked"), "Invalid status starts_at"),
    (visit(starts_at=TOMORROW, customer=Recipient(7, via=["smss"])), "Invalid customer.via.0"),
    (resend(), "NotFound"),
    (
        visit(
            starts_at=TOMORROW, ends_at=TOMORROW + HOUR, customer=AMA, staff=[NO_PHONE], version=2
        ),
        TAKEN,
    ),
    (visit(starts_at=TOMORROW), TAKEN),
    (visit(starts_at=TOMORROW + HOUR, timezone="Europe/Paris", values={"room": 4}), TAKEN),
    (visit(version=1), "Conflict"),
    (resend(channel="smss"), "Invalid channel"),
    (resend(audience="customer"), TAKEN),
    (visit(status="completed", silent=True, reminder_sent=True), TAKEN),
    (resend(), "Conflict"),
]
CASES = [*TEXTS, *CODES, *BULK_SENDS, *EMAILS, *NOTIFICATIONS, *APPOINTMENTS]
